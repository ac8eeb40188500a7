#include <cerrno>
#include <cstdio>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/core/detail/counters/counter_file.hpp>
#include <gclab/core/errors.hpp>

namespace gclab::detail {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void refuse_file(const std::string& path, std::string_view cause) {
  throw ConfigError{fmt::format(
      "cannot write the counters to {}: {}; name a regular file in a folder that is writable and has room",
      path, cause)};
}

/// rename() asks none of this. A link is not followed: /dev/stdout is one, and may lead to any file.
void check_replaceable(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) refuse_file(path, last_error());
    return;
  }
  if (S_ISDIR(status.st_mode)) refuse_file(path, "it is a folder");
  if (S_ISLNK(status.st_mode)) refuse_file(path, "it is a symbolic link");
  if (!S_ISREG(status.st_mode)) refuse_file(path, "it is a device, a pipe or a socket");
  if (access(path.c_str(), W_OK) != 0) refuse_file(path, last_error());
}

struct Draft {
  std::string path;
  int descriptor;
};

/// Not mkstemp(), whose file no other user could watch whatever the umask.
Draft create_beside(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  for (unsigned attempt = 0;; ++attempt) {
    std::string name = fmt::format("{}.gclab-counters-{}-{}", folder, getpid(), attempt);
    const int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) return {std::move(name), descriptor};
    if (errno != EEXIST) refuse_file(path, last_error());
  }
}

/// If false, errno says why.
bool write_from_start(int descriptor, std::span<const std::byte> contents) {
  for (std::size_t done = 0; done < contents.size();) {
    const ssize_t more =
        pwrite(descriptor, &contents[done], contents.size() - done, static_cast<off_t>(done));
    if (more < 0 && errno != EINTR) return false;
    if (more > 0) done += more;
  }
  return true;
}

}  // namespace

CounterFile::CounterFile(std::string path, std::span<const std::byte> contents) : path_{std::move(path)} {
  check_replaceable(path_);
  const Draft draft = create_beside(path_);
  if (!write_from_start(draft.descriptor, contents) || std::rename(draft.path.c_str(), path_.c_str()) != 0) {
    const std::string cause = last_error();
    close(draft.descriptor);
    unlink(draft.path.c_str());
    refuse_file(path_, cause);
  }
  descriptor_ = draft.descriptor;
}

CounterFile::~CounterFile() { close(descriptor_); }

void CounterFile::update(std::span<const std::byte> contents) {
  if (write_from_start(descriptor_, contents) || std::exchange(has_failed_, true)) return;
  const std::string message = fmt::format(
      "gclab: cannot write the counters to {}: {}; they may be out of date\n", path_, last_error());
  std::fputs(message.c_str(), stderr);
}

}  // namespace gclab::detail
