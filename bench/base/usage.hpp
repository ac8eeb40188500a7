// What the command line and a study's file have in common: numbers, the names of inputs, and exit statuses.
#pragma once

#include <charconv>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::bench {

enum class ExitStatus { kSuccess = 0, kCheckFailed = 1, kBadInput = 2, kOutOfMemory = 3 };

/// Throws ConfigError, whose message starts with `what`, unless the text is a decimal number from `low` to
/// `high`.
template <class Number>
Number parse_number(std::string_view what, const std::string& text, Number low, Number high) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= low && value <= high) return value;
  throw ConfigError{fmt::format(R"({} takes a {} from {} to {}, not "{}")", what,
                                std::is_integral_v<Number> ? "whole number" : "number", low, high, text)};
}

inline constexpr double kMinScale = 0.001;
inline constexpr double kMaxScale = 100;
inline constexpr double kMinWork = 0.001;
inline constexpr double kMaxWork = 1000;
inline constexpr int kMaxMutators = 1024;
inline constexpr int kMaxWarmups = 100;

/// No workload's name has a dot or a slash.
inline bool names_a_file(std::string_view name) { return name.find_first_of("./") != std::string_view::npos; }

inline bool names_a_recording(std::string_view name) {
  return detail::equal_ignoring_case(std::filesystem::path{name}.extension().string(), ".gcr");
}

}  // namespace gclab::bench
