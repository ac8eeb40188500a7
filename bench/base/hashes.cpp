#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include <dlfcn.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <xxhash.h>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/collectors/builtin.hpp>

namespace gclab::bench {
namespace {

std::string spell(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string hash_of_text(std::string_view text) { return spell(XXH3_128bits(text.data(), text.size())); }

std::string hash_of_file(const std::filesystem::path& path) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state{XXH3_createState(), XXH3_freeState};
  XXH3_128bits_reset(state.get());
  std::ifstream file{path, std::ios::binary};
  std::vector<char> block(1 << 20);
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    XXH3_128bits_update(state.get(), block.data(), file.gcount());
  if (!file.eof()) throw std::system_error{errno, std::generic_category(), "cannot read " + path.string()};
  return spell(XXH3_128bits_digest(state.get()));
}

const std::string& FileHashes::of(const std::string& path) {
  if (!known_.contains(path)) known_.emplace(path, hash_of_file(path));
  return known_.at(path);
}

Json FileHashes::json_of(const std::string& path) { return {{"path", path}, {"hash", of(path)}}; }

std::vector<std::string> files_of_this_build() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&builtin_collectors), &library);
  return {std::filesystem::read_symlink("/proc/self/exe"), library.dli_fname};
}

std::filesystem::path beside_the_command(const char* relative) {
  return (std::filesystem::path{files_of_this_build().front()}.parent_path() / relative).lexically_normal();
}

std::string hash_of_build(const std::vector<std::string>& files) {
  std::string hashes;
  for (const std::string& file : files) hashes += hash_of_file(file);
  return hash_of_text(hashes);
}

}  // namespace gclab::bench
