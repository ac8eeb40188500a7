// Recognises a text, a file or this build of gclab by its XXH128 hash, in hexadecimal.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/base/json.hpp>

namespace gclab::bench {

std::string hash_of_text(std::string_view text);
/// Throws if it cannot be read.
std::string hash_of_file(const std::filesystem::path& path);

/// Reads each file once, however many sides or inputs name it.
class FileHashes {
 public:
  const std::string& of(const std::string& path);
  /// Its `path` and `hash`.
  Json json_of(const std::string& path);

 private:
  std::map<std::string, std::string> known_;
};

/// The gclab command, and then its library.
std::vector<std::string> files_of_this_build();
/// Of something that is installed with the command, from its path relative to the command's folder.
std::filesystem::path beside_the_command(const char* relative);
std::string hash_of_build(const std::vector<std::string>& files);
inline std::string hash_of_this_build() { return hash_of_build(files_of_this_build()); }

}  // namespace gclab::bench
