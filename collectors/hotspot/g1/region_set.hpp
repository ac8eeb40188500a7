// A set of region numbers, as a bit for each. A pause changes it for every young region, on one thread.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace gclab::g1 {

class RegionSet {
 public:
  explicit RegionSet(std::size_t regions) : words_(regions / kBits + 1) {}

  void insert(std::size_t index) { words_[index / kBits] |= bit(index); }
  void erase(std::size_t index) { words_[index / kBits] &= ~bit(index); }

  std::optional<std::size_t> lowest() const {
    const auto word = std::find_if(words_.begin(), words_.end(), is_any);
    if (word == words_.end()) return std::nullopt;
    return kBits * (word - words_.begin()) + std::countr_zero(*word);
  }
  std::optional<std::size_t> highest() const {
    const auto word = std::find_if(words_.rbegin(), words_.rend(), is_any);
    if (word == words_.rend()) return std::nullopt;
    return kBits * (words_.rend() - word) - 1 - std::countl_zero(*word);
  }

  /// Calls `visit(std::size_t)`, in ascending order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t word = 0; word < words_.size(); ++word) {
      for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1)
        visit(kBits * word + std::countr_zero(rest));
    }
  }

 private:
  static constexpr std::size_t kBits = 64;

  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << index % kBits; }
  static bool is_any(std::uint64_t word) { return word != 0; }

  std::vector<std::uint64_t> words_;
};

}  // namespace gclab::g1
