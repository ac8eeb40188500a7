// A recording's *script*: operations on *registers*, which are the replay's only roots.
//
// A script names no object. It reaches one as a program would, by loading along a path from a register, so a
// collector sees a real graph behind few roots, and needs no table from the recording's objects to its own.
//
// An object is *doubtful* for life once a snapshot has found it behind soft or final references alone, since
// a collector may then have freed it. If the script needs it again, the replay makes another, as a program
// would. That one's slots are null, so from then on replays may differ behind doubtful objects. Checksums
// stop at them.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace gclab::bench::recording {

enum class Operation : std::uint32_t {
  kEndOfBlock,
  kLoad,      ///< holder, slot, target
  kRegain,    ///< holder, slot, strength, shape, length, target: loads a doubtful object, or stores a new one
  kStore,     ///< holder, slot, value
  kErase,     ///< holder, slot
  kRefer,     ///< holder, slot, value, strength: stores a new reference object to the value
  kMove,      ///< source, target
  kClear,     ///< source
  kThread,    ///< number: who allocates from here on
  kCollect,   ///< System.gc()
  kSnapshot,  ///< The number of registers that stay, then a Checkpoint
  kAllocateOld,  ///< shape, length (0 for a record), target
  kDoubt,        ///< source
  /// Plus twice a shape's number: allocates one, with a length if it is an array. Plus 1: into a target.
  kAllocate = 16,
};

struct Checkpoint {
  std::uint64_t allocated = 0;  ///< Bytes so far.
  std::uint64_t trail = 0;      ///< Of every kLoad so far.
  std::uint64_t digest = 0;     ///< Of the graph.
};

/// What checksums know an object by. A record or a data array holds a stamp where HotSpot has its class word.
/// An array of references has no room for one, and is known by its length. 0 is null, or doubtful.
using Identity = std::uint32_t;

constexpr Identity next_stamp(Identity last) { return last == (1U << 31) - 1 ? 1 : last + 1; }
constexpr Identity identity_of_references(std::uint32_t length) { return length | 1U << 31; }

constexpr std::uint64_t stir(std::uint64_t sum, std::uint64_t more) {
  const std::uint64_t product = (sum + more + 1) * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

// A graph's digest is the sum of one term for each root and each strong reference, so any walk gives the
// same.

constexpr std::uint64_t root_term(Identity root) { return stir(0, root); }
constexpr std::uint64_t reference_term(Identity holder, std::uint32_t slot, Identity target) {
  return stir(stir(std::uint64_t{holder} << 32, slot), target);
}

// Numbers are words of 16 bits, so that reading one takes no branch that is hard to predict. So that a
// program's loops repeat word for word, and compress, most are given by their distance from an earlier one:
//
//   a target   from the last target
//   a source   back from the last target if that is near, and else from the last source that was not
//   a slot     as it is if it is among the first, and else from the last that was not

using Word = std::uint16_t;
inline constexpr Word kEscape = std::numeric_limits<Word>::max();
inline constexpr std::uint32_t kNear = 64;

class ScriptEncoder {
 public:
  void operation(Operation operation) { number(static_cast<std::uint32_t>(operation)); }
  void number(std::uint32_t value) {
    if (value < kEscape) return words_.push_back(static_cast<Word>(value));
    words_.insert(words_.end(), {kEscape, static_cast<Word>(value), static_cast<Word>(value >> 16)});
  }
  void wide_number(std::uint64_t value) {
    for (int shift = 0; shift < 64; shift += 16) words_.push_back(static_cast<Word>(value >> shift));
  }
  void target(std::uint32_t value) { number(distance(last_target_, value)); }
  void source(std::uint32_t value) {
    number(last_target_ - value < kNear ? last_target_ - value : kNear + distance(last_source_, value));
  }
  void slot(std::uint32_t value) { number(value < kNear ? value : kNear + distance(last_slot_, value)); }

  const std::vector<Word>& words() const { return words_; }

 private:
  static std::uint32_t distance(std::uint32_t& last, std::uint32_t value) {
    const std::uint32_t folded = value >= last ? 2 * (value - last) : 2 * (last - value) - 1;
    last = value;
    return folded;
  }

  std::vector<Word> words_;
  std::uint32_t last_target_ = 0;
  std::uint32_t last_source_ = 0;
  std::uint32_t last_slot_ = kNear;
};

/// Reads one block, which must be followed by kPadding zero words. So a broken operation ends the block.
class ScriptDecoder {
 public:
  static constexpr std::size_t kPadding = 32;

  explicit ScriptDecoder(const Word* words) : next_{words} {}

  std::uint32_t number() {
    const Word word = *next_++;
    if (word != kEscape) [[likely]]
      return word;
    next_ += 2;
    return next_[-2] | std::uint32_t{next_[-1]} << 16;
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

  const Word* next_;
  std::uint32_t last_target_ = 0;
  std::uint32_t last_source_ = 0;
  std::uint32_t last_slot_ = kNear;
};

}  // namespace gclab::bench::recording
