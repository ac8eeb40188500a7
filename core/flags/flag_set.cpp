// HotSpot's grammar of arguments. Each refusal opens with HotSpot's message; our advice follows it.
#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/advice.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/inert_group.hpp>
#include <gclab/core/flags/old_spellings.hpp>
#include <gclab/core/flags/options_files.hpp>
#include <gclab/core/flags/typography.hpp>

namespace gclab {
namespace {

constexpr std::string_view kOptionPrefix = "-XX:";
constexpr Bytes kMaxArgumentsSize = 128_KiB;

struct ParsingFlags : FlagGroup {
  ParsingFlags() : FlagGroup{"Parsing"} {}
  Flag<bool> ignore_unrecognized{this, "IgnoreUnrecognizedVMOptions", false,
                                 "Drop unknown and malformed flags, wherever they stand"};
  Flag<bool> unlock_experimental{this, "UnlockExperimentalVMOptions", false,
                                 "Allow the experimental flags that follow"};
};

/// An argument of the form -XX:[+|-]name[=value].
struct Option {
  explicit Option(std::string_view argument) : text{argument.substr(kOptionPrefix.size())} {
    if (text.starts_with('+') || text.starts_with('-')) {
      sign = text.front() == '+';
      text.remove_prefix(1);
    }
    name = text.substr(0, text.find('='));
    if (name.size() < text.size()) value = text.substr(name.size() + 1);
  }

  std::string_view text;  ///< Name and value, as messages quote them.
  std::string_view name;
  std::optional<bool> sign;
  std::optional<std::string_view> value;
};

/// Gives `flag` the option's value. Returns what is wrong with the option, or nothing.
std::string_view give(FlagBase& flag, const Option& option) {
  constexpr std::string_view kMalformed = "Improperly specified";
  if (!flag.is_boolean()) {
    if (option.sign) return "Unexpected +/- setting in";
    return option.value && flag.give_text(*option.value) ? "" : kMalformed;
  }
  if (!option.sign) return "Missing +/- setting for";
  return !option.value && flag.give_text(*option.sign ? "true" : "false") ? "" : kMalformed;
}

void check_size(std::span<const std::string> arguments) {
  Bytes size;
  for (const std::string& argument : arguments) {
    // One that is too long for a command line is the usual reason for an @file.
    if (!argument.starts_with(detail::kClassPath)) size += Bytes{argument.size() + 1};
  }
  if (size <= kMaxArgumentsSize) return;
  throw ConfigError{fmt::format("the flags are past the limit of {} KiB in all", kMaxArgumentsSize / 1_KiB)};
}

}  // namespace

FlagSet::FlagSet(Dialect dialect) : dialect_{dialect} { add<ParsingFlags>(); }

FlagGroup& FlagSet::add(const std::type_info& type, const std::string& owner,
                        std::unique_ptr<FlagGroup> (*make)()) {
  FlagGroup* const present = find_group(type);
  // A copy of a collector has a class of the same name in another library, and may have changed it.
  if (present != nullptr && (owner.empty() || &typeid(*present) == &type)) {
    if (!owner.empty()) present->owners_.push_back(owner);
    return *present;
  }
  std::unique_ptr<FlagGroup> group = make();
  if (!owner.empty()) group->owners_.push_back(owner);
  return adopt(std::move(group));
}

FlagGroup& FlagSet::adopt(std::unique_ptr<FlagGroup> group) {
  for (const FlagBase* flag : group->flags()) {
    if (!group->honoured()) break;
    if (std::ranges::count(group->flags(), flag->name(), &FlagBase::name) > 1) {
      throw ConfigError{
          fmt::format(R"(the flag {} is declared twice in "{}"; rename one)", flag->name(), group->title())};
    }
    const FlagBase* const namesake = find(flag->name());
    if (namesake == nullptr) continue;
    const FlagGroup& rival = *namesake->scope().group;
    const bool may_share = !group->owners().empty() && !rival.owners().empty();
    if (!rival.honoured() || (may_share && namesake->type() == flag->type())) continue;
    if (rival.title() == group->title()) {
      throw ConfigError{fmt::format(R"(the flag {} is declared by two groups with the title "{}"; if they )"
                                    "are copies of one plug-in, load only one, and otherwise rename a flag",
                                    flag->name(), group->title())};
    }
    throw ConfigError{fmt::format(R"(the flag {} is declared in both "{}" and "{}"; rename one)",
                                  flag->name(), rival.title(), group->title())};
  }
  const FlagGroup& adopted = *group;
  types_.push_back(&typeid(adopted));
  return *groups_.emplace_back(std::move(group));
}

// Types are equal if their names are. Each library has a type_info of its own, which tells copies apart.
FlagGroup* FlagSet::find_group(const std::type_info& type) const {
  // By address first, which reads no name: pauses ask too.
  auto found = std::ranges::find(types_, &type);
  if (found == types_.end())
    found = std::ranges::find_if(types_, [&](const std::type_info* known) { return *known == type; });
  return found != types_.end() ? groups_[found - types_.begin()].get() : nullptr;
}

FlagGroup& FlagSet::group(const std::type_info& type) const {
  if (FlagGroup* found = find_group(type)) return *found;
  throw ConfigError{fmt::format("the flag group {} is read but was never added", type.name())};
}

std::vector<const FlagGroup*> FlagSet::groups() const {
  std::vector<const FlagGroup*> all;
  all.reserve(groups_.size());
  for (const auto& owner : groups_) all.push_back(owner.get());
  return all;
}

FlagBase* FlagSet::find_flag(std::string_view name) const {
  FlagBase* found = nullptr;
  for (const auto& owner : groups_) {
    for (FlagBase* flag : owner->flags()) {
      if (flag->name() == name && (found == nullptr || owner->honoured())) found = flag;
    }
  }
  return found;
}

FlagBase* FlagSet::find_undeclared(std::string_view name) {
  if (!jvm_flags_) jvm_flags_ = detail::all_jvm_flags(dialect_);
  const auto found = std::ranges::find(jvm_flags_->flags(), name, &FlagBase::name);
  return found == jvm_flags_->flags().end() ? nullptr : *found;
}

void FlagSet::parse(std::span<const std::string> arguments) {
  const detail::OptionLine line = detail::read_options(arguments);
  check_size(line.options);
  warnings_.insert(warnings_.end(), line.notes.begin(), line.notes.end());
  // This flag also covers the arguments before it, so it is read first.
  const Flag<bool>& ignore = get<ParsingFlags>().ignore_unrecognized;
  for (const std::string& argument : line.options) {
    if (argument.starts_with(kOptionPrefix) && Option{argument}.name == ignore.name()) apply_option(argument);
  }
  const bool lenient = *ignore;

  for (const std::string& argument : line.options) {
    try {
      detail::refuse_pasted(argument);
      // A flag that was mangled in pasting is one that the user wants, so it is never dropped.
      const std::string refusal = apply(argument);
      if (!refusal.empty() && (!lenient || !detail::advise_on_typography(argument).empty()))
        throw ConfigError{refusal};
    } catch (const ConfigError& error) {
      throw line.locate({detail::explain_typography(error.what(), argument), argument});
    }
  }
  try {
    check_limits();
  } catch (const detail::RefusedOption& refusal) {
    throw line.locate(refusal);
  }
}

std::string FlagSet::apply(std::string_view argument) {
  for (const bool honoured : {true, false}) {
    for (const auto& owner : groups_) {
      const auto accepts = [&](const FlagSpelling* spelling) {
        return spelling->apply(argument, dialect_, warnings_);
      };
      if (owner->honoured() == honoured && std::ranges::any_of(owner->spellings(), accepts)) {
        note_use(*owner, argument);
        return {};
      }
    }
  }
  if (argument.starts_with(kOptionPrefix)) return apply_option(argument);
  return fmt::format("Unrecognized option: {}\n{}", argument, detail::advise_on_argument(*this, argument));
}

std::string FlagSet::apply_option(std::string_view argument) {
  const Option option{argument};
  FlagBase* flag = find_flag(option.name);
  if (flag == nullptr) flag = find_undeclared(option.name);
  if (flag != nullptr && dialect_ == Dialect::kJdk8 && !flag->scope().exists_in(dialect_)) {
    if (!*get<ParsingFlags>().ignore_unrecognized) {
      warnings_.push_back(fmt::format("ignoring option {}; support was removed in 8.0", option.text));
    }
    unheeded_.emplace_back(argument);
    return {};
  }
  if (flag == nullptr || !flag->scope().exists_in(dialect_)) {
    // The search for a near name is slow, and nobody reads the refusal of a flag that is dropped.
    const bool dropped = *get<ParsingFlags>().ignore_unrecognized;
    return fmt::format("Unrecognized VM option '{}'{}", option.text,
                       dropped ? "" : "\n" + detail::advise_on_name(*this, option.name));
  }
  if (flag->scope().experimental && !*get<ParsingFlags>().unlock_experimental) {
    return fmt::format(
        "Error: VM option '{}' is experimental and must be enabled via -XX:+UnlockExperimentalVMOptions.",
        option.name);
  }
  if (const std::string_view fault = give(*flag, option); !fault.empty()) {
    return fmt::format("{} VM option '{}'\n{}", fault, option.text, detail::advise_on_value(*flag));
  }
  note_use(*flag->scope().group, argument);
  for (const auto& owner : groups_) {
    for (FlagBase* const namesake : owner->flags()) {
      if (namesake == flag || namesake->name() != flag->name() || !owner->honoured()) continue;
      give(*namesake, option);
      note_use(*owner, argument);
    }
  }
  return {};
}

void FlagSet::note_use(const FlagGroup& group, std::string_view argument) {
  for (FlagBase* const flag : group.flags()) {
    if (flag->given() && flag->argument_.empty()) flag->argument_ = argument;
  }
  if (group.honoured()) return;
  warnings_.push_back(fmt::format("{:.200} has no effect: {}", argument, group.no_effect_reason()));
  unheeded_.emplace_back(argument);
}

void FlagSet::check_limits() const {
  for (const auto& owner : groups_) {
    for (const FlagBase* flag : owner->flags()) {
      if (flag->given() && !flag->within_limits()) {
        throw detail::RefusedOption{fmt::format("{} of {} is invalid; must be {}", flag->name(),
                                                flag->value_text(), flag->limits_text()),
                                    flag->argument()};
      }
    }
  }
}

std::vector<std::string> split_flags(std::string_view line) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());

  std::vector<std::string> arguments;
  bool in_argument = false;
  const auto append = [&](std::string_view text) {
    if (!std::exchange(in_argument, true)) {
      if (arguments.size() == kMaxArgumentsSize.count + 1)
        check_size(arguments);  // Before they take up more.
      arguments.emplace_back();
    }
    arguments.back() += text;
  };
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    if (rest.front() == '"' || rest.front() == '\'') {
      const std::size_t close = rest.find(rest.front(), 1);
      if (close == std::string_view::npos) {
        throw ConfigError{fmt::format("the flags open a quote that never closes: {:.200}", rest)};
      }
      append(rest.substr(1, close - 1));
      at += close;
    } else if (std::isspace(static_cast<unsigned char>(rest.front())) != 0 || rest.starts_with("\\\n") ||
               rest.starts_with("\\\r\n")) {
      in_argument = false;
    } else {
      append(rest.substr(0, 1));
    }
  }
  return arguments;
}

}  // namespace gclab
