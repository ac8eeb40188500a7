#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/plugin/plugin_library.hpp>

namespace gclab {
namespace {

/// The loader would wait for ever on a pipe, and raise SIGBUS on a library that is cut short. It refuses all
/// else itself.
void check_file(const std::filesystem::path& path) {
  std::error_code error;
  if (!is_regular_file(path, error)) throw ConfigError{error ? error.message() : "it is not a file"};

  std::ifstream file{path, std::ios::binary};
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file.is_open()) return;
  if (std::string_view{reinterpret_cast<char*>(header.e_ident), SELFMAG} != ELFMAG)
    throw ConfigError{"it is not a shared library"};
  // The table of sections comes last.
  if (!file || file_size(path) < header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize)
    throw ConfigError{"the file is cut short; build or copy it again"};
}

const Plugin& open_plugin(const std::string& path) {
  check_file(path);
  // With a slash in it, the loader does not search. RTLD_NOW: a missing symbol must not wait for a pause.
  void* const library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): glibc keeps the message by thread.
  if (library == nullptr) throw ConfigError{dlerror()};
  const auto* const plugin = static_cast<const Plugin*>(dlsym(library, "gclab_plugin"));
  if (plugin == nullptr) throw ConfigError{"the library has no GCLAB_PLUGIN"};
  if (plugin->interface_version != kPluginInterfaceVersion) {
    throw ConfigError{
        fmt::format("it was built for version {} of the plug-in interface, and this gclab has {}; rebuild it",
                    plugin->interface_version, kPluginInterfaceVersion)};
  }
  return *plugin;
}

}  // namespace

const Plugin& load_plugin(Registry& registry, const std::string& path) {
  try {
    Registry extended = registry;
    const Plugin& plugin = open_plugin(path);
    extended.add_plugin(plugin.add_to);
    extended.flags();  // Refuses a flag whose name is taken.
    registry = std::move(extended);
    return plugin;
  } catch (const std::exception& error) {
    throw ConfigError{fmt::format("cannot load the plug-in {}: {}", path, error.what())};
  }
}

}  // namespace gclab
