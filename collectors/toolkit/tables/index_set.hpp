// A set of small numbers, such as those of regions or blocks, as a bit for each. One thread at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

namespace gclab {

class IndexSet {
 public:
  /// Group g has the numbers from g times this, as the bits of a word.
  static constexpr std::size_t kBits = 64;

  explicit IndexSet(std::size_t limit) : words_(limit / kBits + 1), first_{words_.size()} {}

  std::uint64_t group(std::size_t number) const { return words_[number]; }
  void set_group(std::size_t number, std::uint64_t members) {
    words_[number] = members;
    if (members == 0) return;
    first_ = std::min(first_, number);
    end_ = std::max(end_, number + 1);
  }

  void insert(std::size_t index) { set_group(index / kBits, group(index / kBits) | bit(index)); }
  void erase(std::size_t index) { words_[index / kBits] &= ~bit(index); }
  bool contains(std::size_t index) const { return (words_[index / kBits] & bit(index)) != 0; }

  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << index % kBits; }

  std::optional<std::size_t> lowest() const {
    while (first_ < end_ && words_[first_] == 0) ++first_;
    if (first_ >= end_) return std::nullopt;
    return kBits * first_ + std::countr_zero(words_[first_]);
  }
  std::optional<std::size_t> highest() const {
    while (first_ < end_ && words_[end_ - 1] == 0) --end_;
    if (first_ >= end_) return std::nullopt;
    return kBits * end_ - 1 - std::countl_zero(words_[end_ - 1]);
  }

  /// Calls `visit(std::size_t)`, in ascending order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t word = first_; word < end_; ++word) {
      for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1)
        visit(kBits * word + std::countr_zero(rest));
    }
  }

 private:
  std::vector<std::uint64_t> words_;
  // All other words are zero, so that taking members in order reads each word once.
  mutable std::size_t first_;
  mutable std::size_t end_ = 0;
};

}  // namespace gclab
