#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include <gclab/bench/base/size_text.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::bench {

std::optional<std::uint64_t> parse_size(std::string_view text) {
  constexpr std::uint64_t kLargest = std::numeric_limits<std::uint64_t>::max();
  constexpr std::array<std::string_view, 15> kUnits{"",    "b", "b",  "k",   "kb", "kib", "m",  "mb",
                                                    "mib", "g", "gb", "gib", "t",  "tb",  "tib"};
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result digits = std::from_chars(text.data(), end, value);
  const auto* const unit = std::ranges::find_if(kUnits, [&](std::string_view known) {
    return detail::equal_ignoring_case({digits.ptr, end}, known);
  });
  if (digits.ec == std::errc::invalid_argument || unit == kUnits.end()) return std::nullopt;
  const auto shift = 10 * ((unit - kUnits.begin()) / 3);  // Each power has three spellings.
  return digits.ec != std::errc{} || value > kLargest >> shift ? kLargest : value << shift;
}

}  // namespace gclab::bench
