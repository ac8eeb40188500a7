#include <charconv>

#include <fmt/core.h>

#include <gclab/bench/cli/command.hpp>
#include <gclab/core/errors.hpp>

namespace gclab::bench {
namespace {

template <class Number>
std::optional<Number> number(const Invocation& invocation, const std::string& name, Number low, Number high) {
  const std::optional<std::string> text = invocation.text(name);
  if (!text) return std::nullopt;
  Number value{};
  const char* const end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, value);
  if (error == std::errc{} && stop == end && value >= low && value <= high) return value;
  throw ConfigError{fmt::format(R"({} takes a {} from {} to {}, not "{}")", name,
                                std::is_integral_v<Number> ? "whole number" : "number", low, high, *text)};
}

}  // namespace

std::optional<std::string> Invocation::text(const std::string& name) const {
  const auto found = values.find(name);
  if (found == values.end()) return std::nullopt;
  return found->second;
}

std::optional<std::int64_t> Invocation::integer(const std::string& name, std::int64_t low,
                                                std::int64_t high) const {
  return number(*this, name, low, high);
}

std::optional<double> Invocation::real(const std::string& name, double low, double high) const {
  return number(*this, name, low, high);
}

}  // namespace gclab::bench
