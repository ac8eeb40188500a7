#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/output.hpp>

namespace gclab::bench {

Json read_json(const fs::path& path) {
  Json document = Json::parse(read_text(path), nullptr, /*allow_exceptions=*/false);
  return document.is_object() ? std::move(document) : Json();
}

void write_json(const fs::path& path, Json document) {
  replace_file(path, document_text(std::move(document)));
}

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream{path, std::ios::binary}.rdbuf();
  return text.str();
}

std::string last_line(const fs::path& path) {
  std::ifstream file{path};
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) last = line;
  }
  return last;
}

fs::path cache_folder() {
  const auto folder_in = [](const char* variable) {
    const char* const value = secure_getenv(variable);
    return value != nullptr && *value == '/' ? fs::path{value} : fs::path{};
  };
  if (const fs::path cache = folder_in("XDG_CACHE_HOME"); !cache.empty()) return cache / "gclab";
  const fs::path home = folder_in("HOME");
  return home.empty() ? home : home / ".cache" / "gclab";
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "gclab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw std::system_error{errno, std::generic_category(), "cannot make " + name};
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gclab::bench
