// What the targets share.
#pragma once

#include <string>
#include <string_view>

#include <linux/memfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/base/check.hpp>
#include <gclab/gclab.hpp>

namespace gclab::fuzz {

inline const Registry& collectors() {
  static const Registry registry = builtin_collectors();
  return registry;
}

/// On one thread, so that an input does the same in every run.
inline const std::string kVerifiedSerial = "-XX:+UseSerialGC -XX:+VerifyBeforeGC -XX:+VerifyAfterGC ";

/// Such an input would have the host's files read, and so is left out.
inline bool may_name_options_file(std::string_view input) {
  const auto holds = [&](std::string_view mark) { return input.find(mark) != input.npos; };
  return holds("@") || holds("Flags=") || holds("VMOptionsFile=");
}

/// False if reading throws a ConfigError, which must have a message.
template <class Read>
bool is_accepted(Read read) {
  try {
    read();
    return true;
  } catch (const ConfigError& error) {
    GCLAB_CHECK(*error.what() != '\0', "a refusal has no message");
    return false;
  }
}

/// For the readers that want a path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes)
      : descriptor_{static_cast<int>(syscall(SYS_memfd_create, "input", MFD_CLOEXEC))} {
    GCLAB_CHECK(write(descriptor_, bytes.data(), bytes.size()) == std::ssize(bytes), "no file for the input");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace gclab::fuzz
