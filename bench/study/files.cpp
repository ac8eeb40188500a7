#include <fstream>
#include <sstream>

#include <dlfcn.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <unistd.h>
#include <xxhash.h>

#include <gclab/bench/cli/output.hpp>
#include <gclab/bench/study/files.hpp>
#include <gclab/collectors/builtin.hpp>

namespace gclab::bench::study {
namespace {

std::string spell(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

[[noreturn]] void fail_to(std::string_view verb, const fs::path& path) {
  const int cause = errno;
  throw std::system_error{cause, std::generic_category(), fmt::format("cannot {} {}", verb, path.string())};
}

}  // namespace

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

std::string hash_of_text(std::string_view text) { return spell(XXH3_128bits(text.data(), text.size())); }

std::string hash_of_file(const fs::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state{XXH3_createState(), XXH3_freeState};
  XXH3_128bits_reset(state.get());
  std::ifstream file{path, std::ios::binary};
  std::vector<char> block(1 << 20);
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    XXH3_128bits_update(state.get(), block.data(), file.gcount());
  if (!file.eof()) fail_to("read", path);
  return spell(XXH3_128bits_digest(state.get()));
}

std::vector<std::string> files_of_this_build() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&builtin_collectors), &library);
  return {fs::read_symlink("/proc/self/exe"), library.dli_fname};
}

std::string hash_of_this_build() {
  std::string hashes;
  for (const std::string& file : files_of_this_build()) hashes += hash_of_file(file);
  return hash_of_text(hashes);
}

ScratchFolder::ScratchFolder() {
  std::string name = fs::absolute(fs::temp_directory_path()) / "gclab-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to("make", name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace gclab::bench::study
