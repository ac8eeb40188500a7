#include <charconv>

#include <fmt/format.h>

#include <gclab/bench/cli/command.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench {
namespace {

template <class Number>
Number number_within(std::string_view what, const std::string& text, Number low, Number high) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= low && value <= high) return value;
  throw ConfigError{fmt::format(R"({} takes a {} from {} to {}, not "{}")", what,
                                std::is_integral_v<Number> ? "whole number" : "number", low, high, text)};
}

}  // namespace

std::int64_t parse_number(std::string_view what, const std::string& text, std::int64_t low,
                          std::int64_t high) {
  return number_within(what, text, low, high);
}

double parse_number(std::string_view what, const std::string& text, double low, double high) {
  return number_within(what, text, low, high);
}

std::optional<std::string> Invocation::text(const std::string& name) const {
  if (!values.contains(name)) return std::nullopt;
  return required(name);
}

std::vector<std::string> Invocation::texts(const std::string& name) const {
  return values.contains(name) ? values.at(name) : std::vector<std::string>{};
}

std::optional<std::int64_t> Invocation::integer(const std::string& name, std::int64_t low,
                                                std::int64_t high) const {
  if (!values.contains(name)) return std::nullopt;
  return parse_number(name, required(name), low, high);
}

std::optional<double> Invocation::real(const std::string& name, double low, double high) const {
  if (!values.contains(name)) return std::nullopt;
  return parse_number(name, required(name), low, high);
}

}  // namespace gclab::bench
