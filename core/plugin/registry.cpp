#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/forced_flags.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/flags/runtime_flags.hpp>
#include <gclab/core/flags/sharing_flags.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab {
namespace {

/// A name must not read as a file, a list of CPUs or a pair of generations.
void check_name(std::string_view kind, const std::string& name) {
  const std::string_view signs = kind == Collector::kKind ? "-_+" : "-_";
  const auto is_allowed = [&](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || signs.find(letter) != signs.npos;
  };
  if (std::isalpha(static_cast<unsigned char>(name[0])) != 0 && std::ranges::all_of(name, is_allowed)) return;
  throw ConfigError{fmt::format(
      R"(the {} "{}" needs a name that starts with a letter and has only letters, digits and "{}")", kind,
      name, signs)};
}

}  // namespace

void Registry::add_slot(Slot slot) {
  check_name(slot.kind, slot.name);
  for (const Slot& known : slots_) {
    if (known.kind == slot.kind && detail::equal_ignoring_case(known.name, slot.name))
      throw ConfigError{fmt::format(R"(the {} name "{}" is taken)", slot.kind, slot.name)};
  }
  slots_.push_back(std::move(slot));
}

const Registry::Slot& Registry::find_slot(std::string_view kind, std::string_view name) const {
  std::vector<std::string> names;
  for (const Slot& slot : slots_) {
    if (slot.kind != kind) continue;
    if (detail::equal_ignoring_case(slot.name, name)) return slot;
    names.push_back(slot.name);
  }
  const std::optional<std::string> nearest = detail::nearest_word(name, names);
  throw ConfigError{fmt::format(R"(there is no {} "{}"; {}choose from {})", kind, name,
                                nearest ? fmt::format(R"(did you mean "{}"? Or )", *nearest) : "",
                                fmt::join(names, ", "))};
}

void Registry::add_plugin(void (*add_to)(Registry&)) {
  const std::size_t first_slot = slots_.size();
  const std::size_t first_group = flag_groups_.size();
  add_to(*this);
  std::vector<std::string> owners;
  for (const Slot& slot : std::span{slots_}.subspan(first_slot)) {
    if (slot.kind != Collector::kKind && !slot.kind.ends_with("generation")) return;
    owners.push_back(slot.name);
  }
  for (GroupEntry& entry : std::span{flag_groups_}.subspan(first_group)) entry.implied_owners = owners;
}

FlagSet Registry::flags(Dialect dialect, std::span<const std::string> arguments) const {
  FlagSet flags{dialect};
  rules_.add_flags(flags);
  flags.add<MemoryFlags>();
  flags.add<detail::TlabFlags>();
  flags.add<detail::RuntimeFlags>();
  flags.add<detail::EmbeddingFlags>();
  flags.add<ForcedFlags>();
  flags.add<SharingFlags>();
  for (const auto& [add, owner, implied_owners] : flag_groups_) {
    const std::size_t known = flags.groups().size();
    FlagGroup& group = add(flags, owner);
    if (owner.empty() && flags.groups().size() > known) group.owners_ = implied_owners;
  }
  flags.parse(arguments);
  return flags;
}

}  // namespace gclab
