// How the operations and their operands lie in a block.
//
// Numbers are words of 16 bits, so that reading one takes no branch that is hard to predict. So that a
// program's loops repeat word for word, and compress, most are given by their distance from an earlier one:
//
//   a target   from the last target
//   a source   back from the last target if that is near, and else from the last source that was not
//   a slot     as it is if it is among the first, and else from the last that was not
//
// A number that no word can hold is an escape. Such numbers are often random in their low bytes alone, so a
// block has them apart: their count, each one's first byte, each one's second, and so on, and only then the
// words.
#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include <gclab/bench/recording/file/operations.hpp>

namespace gclab::bench::recording {

using Word = std::uint16_t;
inline constexpr Word kEscape = std::numeric_limits<Word>::max();
inline constexpr std::uint32_t kNear = 64;

class ScriptEncoder {
 public:
  void operation(Operation operation) { number(static_cast<std::uint32_t>(operation)); }
  void number(std::uint32_t value) {
    words_.push_back(static_cast<Word>(std::min<std::uint32_t>(value, kEscape)));
    if (value >= kEscape) escaped_.push_back(value);
  }
  void wide_number(std::uint64_t value) {
    for (int shift = 0; shift < 64; shift += 16) words_.push_back(static_cast<Word>(value >> shift));
  }
  void target(std::uint32_t value) { number(distance(last_target_, value)); }
  void source(std::uint32_t value) {
    number(last_target_ - value < kNear ? last_target_ - value : kNear + distance(last_source_, value));
  }
  void slot(std::uint32_t value) { number(value < kNear ? value : kNear + distance(last_slot_, value)); }

  std::size_t size() const {
    return sizeof(std::uint32_t) * (1 + escaped_.size()) + sizeof(Word) * words_.size();
  }
  std::string block() const {
    const auto count = static_cast<std::uint32_t>(escaped_.size());
    std::string bytes{reinterpret_cast<const char*>(&count), sizeof count};
    for (int shift = 0; shift < 32; shift += 8) {
      for (const std::uint32_t value : escaped_) bytes += static_cast<char>(value >> shift);
    }
    return bytes.append(reinterpret_cast<const char*>(words_.data()), sizeof(Word) * words_.size());
  }

 private:
  static std::uint32_t distance(std::uint32_t& last, std::uint32_t value) {
    const std::uint32_t folded = value >= last ? 2 * (value - last) : 2 * (last - value) - 1;
    last = value;
    return folded;
  }

  std::vector<Word> words_;
  std::vector<std::uint32_t> escaped_;
  std::uint32_t last_target_ = 0;
  std::uint32_t last_source_ = 0;
  std::uint32_t last_slot_ = kNear;
};

/// Reads one block, which must be followed by kPadding zero words. So a broken operation ends the block.
class ScriptDecoder {
 public:
  static constexpr std::size_t kPadding = 32;

  explicit ScriptDecoder(std::span<const Word> block)
      : escapes_{std::min<std::size_t>(block.data()[0] | std::size_t{block.data()[1]} << 16,
                                       block.size() / 2)},
        escaped_{reinterpret_cast<const std::uint8_t*>(block.data() + 2)},
        next_{block.data() + 2 + 2 * escapes_} {}

  std::uint32_t number() {
    const Word word = *next_++;
    if (word != kEscape) [[likely]]
      return word;
    if (escapes_read_ == escapes_) return 0;
    const std::uint8_t* const first = escaped_ + escapes_read_++;
    return first[0] | first[escapes_] << 8 | first[2 * escapes_] << 16 |
           std::uint32_t{first[3 * escapes_]} << 24;
  }
  std::uint64_t wide_number() {
    std::uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 16) value |= std::uint64_t{*next_++} << shift;
    return value;
  }
  std::uint32_t target() { return last_target_ += unfold(number()); }
  std::uint32_t source() {
    const std::uint32_t value = number();
    return value < kNear ? last_target_ - value : last_source_ += unfold(value - kNear);
  }
  std::uint32_t slot() {
    const std::uint32_t value = number();
    return value < kNear ? value : last_slot_ += unfold(value - kNear);
  }

 private:
  static std::uint32_t unfold(std::uint32_t distance) { return distance >> 1 ^ -(distance & 1); }

  std::size_t escapes_;
  std::size_t escapes_read_ = 0;
  const std::uint8_t* escaped_;
  const Word* next_;
  std::uint32_t last_target_ = 0;
  std::uint32_t last_source_ = 0;
  std::uint32_t last_slot_ = kNear;
};

}  // namespace gclab::bench::recording
