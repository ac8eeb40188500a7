#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/base/usage.hpp>
#include <gclab/bench/study/item.hpp>
#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/typography.hpp>

namespace gclab::bench::study {

void Item::refuse(std::string_view cause) const {
  throw ConfigError{fmt::format("{}: {}", place, detail::explain_typography(cause, text))};
}

std::int64_t Item::integer(std::string_view what, std::int64_t low, std::int64_t high) const {
  return checked_at(*this, [&] { return parse_number(what, text, low, high); });
}

double Item::real(std::string_view what, double low, double high) const {
  return checked_at(*this, [&] { return parse_number(what, text, low, high); });
}

std::string Item::choice(std::string_view what, const std::vector<std::string>& choices) const {
  for (const std::string& each : choices) {
    if (detail::equal_ignoring_case(each, text)) return each;
  }
  const std::optional<std::string> nearest = detail::nearest_word(text, choices);
  refuse(fmt::format(R"(unknown {} "{}"; {}choose from {})", what, text,
                     nearest ? fmt::format(R"(did you mean "{}"? Or )", *nearest) : "",
                     fmt::join(choices, ", ")));
}

}  // namespace gclab::bench::study
