// What a path stands for, whether or not its file is there yet. What is wrong with one shows on opening it.
#pragma once

#include <filesystem>
#include <system_error>

namespace gclab::detail {

/// Never of devices and pipes, which can be shared.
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

}  // namespace gclab::detail
