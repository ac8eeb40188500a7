// An open file as a value, and the error of a write to one.
#pragma once

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

namespace gclab::bench {

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] inline void fail_to_write(const std::string& name, int cause = errno) {
  throw std::system_error{cause, std::generic_category(), "cannot write " + name};
}

/// Nobody else can find it, and it is gone however the process ends. Null, with errno, if the system refuses.
inline File open_nameless(const std::filesystem::path& folder) {
  std::string path = folder / ".gclab-XXXXXX.tmp";
  const int descriptor = mkostemps(path.data(), std::strlen(".tmp"), O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  unlink(path.c_str());
  File file{fdopen(descriptor, "w+")};
  if (file) std::setvbuf(file.get(), nullptr, _IONBF, 0);  // So a write that returns has happened.
  return file;
}

}  // namespace gclab::bench
