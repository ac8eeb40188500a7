// Refuses a command that would use one file for two things, such as its input and its result.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gclab::bench {

struct FileRole {
  std::string_view role;
  std::optional<std::string> path;
};

/// Throws ConfigError if two of them are one file.
void keep_apart(const std::vector<FileRole>& files);

/// Throws ConfigError if standard output was redirected to it.
void keep_from_standard_output(const FileRole& file);

/// Such as "-" or "/dev/fd/3".
bool names_a_descriptor(const std::string& path);

}  // namespace gclab::bench
