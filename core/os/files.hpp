// What is asked of the files that a user names, before they are used as an input or an output.
#pragma once

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::detail {

/// Whether or not the file is there yet. Never of devices and pipes, which can be shared.
inline bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  if (one.empty() || other.empty()) return false;
  std::error_code ignored;
  if (exists(one, ignored)) return is_regular_file(one, ignored) && equivalent(one, other, ignored);
  const std::filesystem::path place = weakly_canonical(absolute(one, ignored), ignored);
  return !place.empty() && place == weakly_canonical(absolute(other, ignored), ignored);
}

/// As /dev/stdout and /dev/fd/3 do. Its owner would not see a file that replaced it. The links must not loop.
inline bool leads_to_a_descriptor(std::filesystem::path path) {
  std::error_code ignored;
  for (path = absolute(path); is_symlink(path, ignored); path = path.parent_path() / read_symlink(path)) {
    if (canonical(path.parent_path()).string().starts_with("/proc/")) return true;
  }
  return false;
}

/// Whether an output will take its first byte; if not, errno says why. Where the system cannot tell, the
/// answer is yes. It changes nothing that a reader sees.
inline bool is_writable(int descriptor) {
  const bool refuses = write(descriptor, "", 0) != 0 || fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, 1) != 0;
  return !refuses || (errno != ENOSPC && errno != EDQUOT && errno != EBADF);
}

/// Stops soon after `limit`, so that the caller can refuse an endless file. Throws ConfigError.
inline std::string read_file(const std::string& path, Bytes limit) {
  std::ifstream file{path, std::ios::binary};
  std::string text;
  for (char chunk[4096]; text.size() <= limit.count && file.read(chunk, sizeof chunk).gcount() > 0;)
    text.append(chunk, static_cast<std::size_t>(file.gcount()));
  if (file.eof() || text.size() > limit.count) return text;
  const std::string cause = std::generic_category().message(errno);
  throw ConfigError{"cannot read " + path + ": " + cause};
}

}  // namespace gclab::detail
