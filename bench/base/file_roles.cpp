#include <fmt/format.h>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::bench {
namespace {

using detail::is_same_file;

/// Its path, or nothing if it is absent or stands for a descriptor.
std::string own_name(const FileRole& file) {
  return file.path && !names_a_descriptor(*file.path) ? *file.path : "";
}

}  // namespace

void keep_apart(const std::vector<FileRole>& files) {
  for (auto one = files.begin(); one != files.end(); ++one) {
    for (auto earlier = files.begin(); earlier != one; ++earlier) {
      if (!is_same_file(own_name(*one), own_name(*earlier))) continue;
      throw ConfigError{fmt::format("{} is both {} and {}; give each a file of its own", own_name(*one),
                                    one->role, earlier->role)};
    }
  }
}

void keep_from_standard_output(const FileRole& file) {
  if (!is_same_file(own_name(file), "/dev/stdout")) return;
  throw ConfigError{fmt::format("{} is both {} and standard output; give each a file of its own",
                                own_name(file), file.role)};
}

bool names_a_descriptor(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/stderr" || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/");
}

}  // namespace gclab::bench
