#include <map>
#include <vector>

#include <fmt/format.h>

#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/advice.hpp>
#include <gclab/core/flags/inert_group.hpp>
#include <gclab/core/flags/typography.hpp>

namespace gclab::detail {
namespace {

constexpr std::string_view kSeeList = R"("gclab flags" lists the flags.)";

std::string suggest(std::string_view usage) { return fmt::format("Did you mean '{}'?", usage); }

}  // namespace

std::string usage_of(const FlagBase& flag) {
  if (flag.is_boolean()) return fmt::format("-XX:+{}", flag.name());
  return fmt::format("-XX:{}=<{}>", flag.name(), flag.type());
}

std::string advise_on_argument(const FlagSet& flags, std::string_view argument) {
  if (const auto advice = advise_on_typography(argument); !advice.empty()) return std::string{advice};

  // A known name behind a mistyped prefix, as in -xx:+UseTLAB.
  std::string_view name = argument.substr(0, argument.find('='));
  name.remove_prefix(name.find_last_of(":+-") + 1);
  if (const FlagBase* flag = flags.find(name)) return suggest(usage_of(*flag));

  for (const FlagGroup* group : flags.groups()) {
    for (const FlagSpelling* spelling : group->spellings()) {
      const std::string prefix = spelling->syntax().substr(0, spelling->syntax().find('<'));
      if (group->honoured() && equal_ignoring_case(prefix, argument.substr(0, prefix.size()))) {
        return suggest(spelling->syntax());
      }
    }
  }
  return std::string{kSeeList};
}

std::string advise_on_name(const FlagSet& flags, std::string_view name) {
  if (const auto advice = advise_on_typography(name); !advice.empty()) return std::string{advice};
  if (flags.find(name) != nullptr) return fmt::format("The {} dialect lacks it.", name_of(flags.dialect()));

  const std::unique_ptr<FlagGroup> jvm_flags = all_jvm_flags(flags.dialect());
  std::vector<const FlagGroup*> groups = flags.groups();
  groups.push_back(jvm_flags.get());
  std::vector<std::string> names;
  std::map<std::string, const FlagBase*> named;
  for (const FlagGroup* group : groups) {
    for (const FlagBase* flag : group->flags()) {
      if (flag->scope().exists_in(flags.dialect()) && named.emplace(flag->name(), flag).second)
        names.push_back(flag->name());
    }
  }
  if (const auto nearest = nearest_word(name, names)) return suggest(usage_of(*named[*nearest]));
  return fmt::format("{} -XX:+IgnoreUnrecognizedVMOptions drops all others.", kSeeList);
}

std::string advise_on_value(const FlagBase& flag) {
  if (flag.is_boolean()) return fmt::format("Write -XX:+{0} or -XX:-{0}.", flag.name());
  std::string_view example = ": a whole number, such as 8";
  if (flag.type() == "uint") example = ": a whole number from 0 to 4294967295";
  if (flag.type() == "uint64") example = ": a whole number without a sign, such as 8";
  if (flag.type() == "size") example = ": a whole number with k, m, g or t if you like, such as 1536m";
  if (flag.type() == "double") example = ": a number without a sign or unit, such as 75 or 62.5";
  if (flag.type() == "string") example = "";
  return fmt::format("Write {}{}.", usage_of(flag), example);
}

}  // namespace gclab::detail
