#include <algorithm>

#include <fmt/format.h>

#include <gclab/core/detail/runtime_flags.hpp>
#include <gclab/core/detail/tlab_policy.hpp>
#include <gclab/core/errors.hpp>
#include <gclab/core/flags/log_flags.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/registry.hpp>

namespace gclab {

void Registry::add(Entry entry) {
  if (std::any_of(collectors_.begin(), collectors_.end(),
                  [&](const Entry& known) { return known.name == entry.name; })) {
    throw ConfigError{fmt::format("there is already a collector named \"{}\"", entry.name)};
  }
  collectors_.push_back(std::move(entry));
}

const Registry::Entry& Registry::find(std::string_view name) const {
  std::vector<std::string_view> names;
  for (const Entry& entry : collectors_) {
    if (entry.name == name) return entry;
    names.emplace_back(entry.name);
  }
  throw ConfigError{
      fmt::format("there is no collector \"{}\"; choose from {}", name, fmt::join(names, ", "))};
}

FlagSet Registry::flags(Dialect dialect) const {
  FlagSet flags{dialect};
  for (const auto& declare : flag_declarations_) declare(flags);
  flags.add<MemoryFlags>();
  flags.add<detail::TlabFlags>();
  flags.add<detail::RuntimeFlags>();
  flags.add<LogFlags>();
  return flags;
}

}  // namespace gclab
