// How each type of flag is read from text, checked and written back.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <type_traits>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/core/flags/flag.hpp>

namespace gclab {
namespace {

std::optional<std::int64_t> parse_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_flag_number(text.substr(negative ? 1 : 0));
  if (!magnitude || !std::in_range<std::int64_t>(*magnitude)) return std::nullopt;
  return static_cast<std::int64_t>(*magnitude) * (negative ? -1 : 1);
}

/// As JDK 25 reads it, but for a sign. JDK 8 wants digits on both sides of a point.
std::optional<double> parse_fraction(std::string_view text) {
  double value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || rest != text.end() || !std::isfinite(value) || std::signbit(value))
    return std::nullopt;
  return value;
}

template <class T>
std::optional<T> parse_value(std::string_view text) {
  if constexpr (std::is_same_v<T, bool>) {
    return text == "true" || text == "false" ? std::optional{text == "true"} : std::nullopt;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return std::string{text};
  } else if constexpr (std::is_same_v<T, double>) {
    return parse_fraction(text);
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return parse_signed(text);
  } else {
    using Count = std::conditional_t<std::is_same_v<T, unsigned>, unsigned, std::uint64_t>;
    const auto number = parse_flag_number(text);
    if (!number || !std::in_range<Count>(*number)) return std::nullopt;
    return T{static_cast<Count>(*number)};
  }
}

std::string to_text(Bytes size) { return fmt::to_string(size.count); }
std::string to_text(double value) {
  const std::string shortest = fmt::format("{}", value);
  return shortest.find_first_not_of("-0123456789") == std::string::npos ? shortest + ".0" : shortest;
}
std::string to_text(const auto& value) { return fmt::to_string(value); }

bool allows(const FlagLimits& limits, const std::string& value) {
  return limits.choices.empty() || std::ranges::find(limits.choices, value) != limits.choices.end();
}
bool allows(const FlagLimits& limits, auto value) {
  return limits.low <= static_cast<double>(value) && static_cast<double>(value) <= limits.high;
}
bool allows(const FlagLimits& limits, Bytes size) { return allows(limits, size.count); }

}  // namespace

std::string_view name_of(Dialect dialect) { return dialect == Dialect::kJdk7 ? "jdk7" : "jdk8"; }

std::string_view name_of(FlagOrigin origin) {
  if (origin == FlagOrigin::kDefault) return "default";
  return origin == FlagOrigin::kGiven ? "given" : "derived";
}

FlagLimits one_of(std::vector<std::string> choices) { return {.choices = std::move(choices)}; }

std::optional<std::uint64_t> parse_flag_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || text.end() - rest > 1) return std::nullopt;
  if (rest == text.end()) return value;
  const auto suffix = static_cast<char>(std::tolower(static_cast<unsigned char>(*rest)));
  const std::size_t power = std::string_view{"kmgt"}.find(suffix);
  if (power == std::string_view::npos) return std::nullopt;
  if (__builtin_mul_overflow(value, std::uint64_t{1024} << (10 * power), &value)) return std::nullopt;
  return value;
}

FlagGroup::FlagGroup(std::string title, std::string no_effect_reason)
    : title_{std::move(title)}, no_effect_reason_{std::move(no_effect_reason)} {}

FlagGroup::~FlagGroup() = default;

FlagBase::FlagBase(FlagScope scope, std::string_view name, FlagLimits limits, std::string_view help)
    : scope_{scope}, name_{name}, help_{help}, limits_{std::move(limits)} {
  scope.group->flags_.push_back(this);
}

FlagBase::~FlagBase() = default;

std::string FlagBase::limits_text() const {
  if (!limits_.choices.empty()) return fmt::format("one of {}", fmt::join(limits_.choices, ", "));
  if (std::isfinite(limits_.high)) return fmt::format("between {} and {}", limits_.low, limits_.high);
  return std::isfinite(limits_.low) ? fmt::format("at least {}", limits_.low) : "";
}

template <class T>
Flag<T>::Flag(FlagScope scope, std::string_view name, T default_value, std::string_view help)
    : Flag{scope, name, std::move(default_value), FlagLimits{}, help} {}

template <class T>
Flag<T>::Flag(FlagScope scope, std::string_view name, T default_value, FlagLimits limits,
              std::string_view help)
    : FlagBase{scope, name, std::move(limits), help}, default_{std::move(default_value)}, value_{default_} {}

template <class T>
void Flag<T>::give(T value) {
  request_ = value;
  value_ = std::move(value);
  set_origin(FlagOrigin::kGiven);
}

template <class T>
void Flag<T>::derive(T value) {
  value_ = std::move(value);
  set_origin(FlagOrigin::kDerived);
}

template <class T>
std::string_view Flag<T>::type() const {
  if (std::is_same_v<T, bool>) return "bool";
  if (std::is_same_v<T, std::string>) return "string";
  if (std::is_same_v<T, Bytes>) return "size";
  if (std::is_same_v<T, double>) return "double";
  if (std::is_same_v<T, unsigned>) return "uint";
  return std::is_signed_v<T> ? "int64" : "uint64";
}

template <class T>
std::string Flag<T>::default_text() const {
  return to_text(default_);
}

template <class T>
std::string Flag<T>::value_text() const {
  return to_text(value_);
}

template <class T>
bool Flag<T>::give_text(std::string_view text) {
  const std::optional<T> value = parse_value<T>(text);
  if (value) give(*value);
  return value.has_value();
}

template <class T>
bool Flag<T>::within_limits() const {
  return allows(limits(), value_);
}

template class Flag<bool>;
template class Flag<unsigned>;
template class Flag<std::uint64_t>;
template class Flag<std::int64_t>;
template class Flag<double>;
template class Flag<Bytes>;
template class Flag<std::string>;

FlagSpelling::FlagSpelling(FlagScope scope, std::string_view syntax, std::string_view help, Action action)
    : scope_{scope}, syntax_{syntax}, help_{help}, action_{std::move(action)} {
  scope.group->spellings_.push_back(this);
}

FlagSpelling::~FlagSpelling() = default;

bool FlagSpelling::apply(std::string_view argument, Dialect dialect, std::vector<std::string>& notes) const {
  const std::string_view prefix = std::string_view{syntax_}.substr(0, syntax_.find('<'));
  const bool takes_value = prefix.size() < syntax_.size();
  if (!scope_.exists_in(dialect) || !(takes_value ? argument.starts_with(prefix) : argument == prefix)) {
    return false;
  }
  if (action_) action_({argument, argument.substr(prefix.size()), dialect, notes});
  return true;
}

}  // namespace gclab
