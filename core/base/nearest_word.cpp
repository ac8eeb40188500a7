#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>
#include <vector>

#include <gclab/core/base/nearest_word.hpp>

namespace gclab::detail {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

bool swaps_two_neighbours(std::string_view a, std::string_view b) {
  std::string swapped{a};
  const auto differing = std::ranges::mismatch(swapped, b, same_letter).in1;
  if (swapped.end() - differing < 2) return false;
  std::iter_swap(differing, differing + 1);
  return equal_ignoring_case(swapped, b);
}

/// Levenshtein's distance, one row at a time, but a lone swap is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  if (swaps_two_neighbours(a, b)) return 1;
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, same_letter);
}

std::optional<std::string> nearest_word(std::string_view word, std::span<const std::string> candidates) {
  std::optional<std::string> nearest;
  std::size_t too_far = (word.size() < 4 ? 1 : std::max<std::size_t>(2, word.size() / 5)) + 1;
  for (const std::string& candidate : candidates) {
    if (word.size() >= candidate.size() + too_far || candidate.size() >= word.size() + too_far) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < too_far) {
      too_far = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace gclab::detail
