// Tells one build of the running program from another, by the linker's build ids or else by its files.
#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <span>
#include <vector>

#include <fmt/format.h>
#include <link.h>
#include <xxhash.h>

#include <gclab/core/archive/shared_archive.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab::detail {
namespace {

struct Module {
  std::string path;  ///< Empty for the executable.
  Address base;
  std::span<const ElfW(Phdr)> segments;

  Span span_of(const ElfW(Phdr) & segment) const {
    return Span::of(base + Bytes{segment.p_vaddr}, Bytes{segment.p_memsz});
  }
  bool holds(Address address) const {
    return std::ranges::any_of(segments, [&](const auto& segment) {
      return segment.p_type == PT_LOAD && span_of(segment).contains(address);
    });
  }
};

/// The executable is the first.
std::vector<Module> loaded_modules() {
  std::vector<Module> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* all) {
        static_cast<std::vector<Module>*>(all)->push_back(
            {module->dlpi_name, Address{module->dlpi_addr}, {module->dlpi_phdr, module->dlpi_phnum}});
        return 0;
      },
      &modules);
  return modules;
}

/// Empty if the linker wrote none, which is the default of some.
std::string_view build_id_of(const Module& module) {
  for (const auto& segment : module.segments) {
    if (segment.p_type != PT_NOTE) continue;
    const Bytes alignment = std::max(4_B, Bytes{segment.p_align});
    for (Span notes = module.span_of(segment); notes.start < notes.end;) {
      const auto& note = *notes.start.as<ElfW(Nhdr)>();
      const Address name = notes.start + Bytes{sizeof note};
      const Address text = align_up(name + Bytes{note.n_namesz}, alignment);
      if (note.n_type == NT_GNU_BUILD_ID && std::strncmp(name.as<char>(), "GNU", note.n_namesz) == 0)
        return {text.as<char>(), note.n_descsz};
      notes.start = align_up(text + Bytes{note.n_descsz}, alignment);
    }
  }
  return {};
}

std::uint64_t hash_of_file(const std::string& path) {
  std::uint64_t hash = 0;
  std::ifstream file{path, std::ios::binary};
  for (std::array<char, 16384> chunk{}; file.read(chunk.data(), chunk.size()).gcount() > 0;)
    hash = XXH3_64bits_withSeed(chunk.data(), file.gcount(), hash);
  if (!file.eof())
    throw ConfigError{
        fmt::format("cannot read {} to tell its archives; set HeapOptions::archive_identity", path)};
  return hash;
}

std::uint64_t hash_of(const Module& module) {
  if (const std::string_view id = build_id_of(module); !id.empty()) return XXH3_64bits(id.data(), id.size());
  return hash_of_file(module.path.empty() ? "/proc/self/exe" : module.path);
}

}  // namespace

std::string program_identity(const void* caller) {
  std::string identity = "build";
  const std::vector<Module> modules = loaded_modules();
  for (const Module& module : modules) {
    if (&module == &modules.front() || module.holds(Address::of(caller)))
      identity += fmt::format(" {:016x}", hash_of(module));
  }
  return identity;
}

}  // namespace gclab::detail
