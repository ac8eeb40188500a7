// What each line of 256 bytes holds, in a heap of blocks and lines: one byte, so that the barrier and the
// kernels can ask about every reference. A large object has the state of its first line.
//
// Invariant: no line holds both a young object and a live old one. So an address tells the two apart.
#pragma once

#include <bit>
#include <cstring>

#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab {

inline constexpr Bytes kBlockSize = 32_KiB;
inline constexpr unsigned kLinesPerBlock = kBlockSize / kLineSize;

/// A bit for each line of a block, the first line lowest.
using LineMask = __uint128_t;

inline unsigned count_of(LineMask lines) {
  return std::popcount(static_cast<std::uint64_t>(lines)) +
         std::popcount(static_cast<std::uint64_t>(lines >> 64));
}

/// Calls `visit(Address)` for those lines of the block, in ascending order.
template <class Visit>
void for_each_line(Address block, LineMask lines, Visit visit) {
  for (; lines != 0; lines >>= 64, block += kLineSize * 64) {
    for (auto rest = static_cast<std::uint64_t>(lines); rest != 0; rest &= rest - 1)
      visit(block + kLineSize * std::countr_zero(rest));
  }
}

enum class Line : std::uint8_t {
  kYoung,        ///< Or free.
  kOld,          ///< All but kYoung are old to the barrier.
  kKept,         ///< Until it is swept: the evacuation leaves its objects in place.
  kCondemned,    ///< Its block is to be evacuated.
  kLeaving = 7,  ///< The same, in this pause, where others wait for a later one. Its low bits are kCondemned.
};

class LineTable : public LineFilter {
 public:
  LineTable() = default;
  explicit LineTable(HeapMemory& memory)
      : LineFilter{memory.add_side_table<std::uint8_t, kLineSize.count>().base()} {}

  /// Relaxed: workers that race to keep a line agree through the objects' headers.
  Line at(Address address) const { return Line{entry(address).load(std::memory_order_relaxed)}; }

  /// Release, paired with next_hole(): whoever reuses a line comes after the last read of what died in it.
  void set(Address address, Line state) const {
    entry(address).store(static_cast<std::uint8_t>(state), std::memory_order_release);
  }
  /// Each line that the range touches.
  void set(Span range, Line state) const {
    for (Address line = align_down(range.start, kLineSize); line < range.end; line += kLineSize)
      set(line, state);
  }

  /// The first run of free lines in a range that holds no young object. Empty if there is none.
  Span next_hole(Span range) const {
    const auto is_free = [this](Address line) { return entry(line).load(std::memory_order_acquire) == 0; };
    while (range.start < range.end && !is_free(range.start)) range.start += kLineSize;
    Address end = range.start;
    while (end < range.end && is_free(end)) end += kLineSize;
    return {range.start, end};
  }

  // For the one thread that may change the block's lines.

  LineMask old_lines(Address block) const { return lines_with(block, 3); }
  /// Makes those lines kOld, and frees the others.
  void keep_only(Address block, LineMask live) const {
    const LineMask old = old_lines(block);
    for_each_line(block, live & (~old | lines_with(block, 2)),
                  [this](Address line) { set(line, Line::kOld); });
    for_each_line(block, old & ~live, [this](Address line) { set(line, Line::kYoung); });
  }

 private:
  /// Those whose state has any of these bits, eight at a time.
  LineMask lines_with(Address block, std::uint8_t bits) const {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t kLowBits = 0x0101'0101'0101'0101;
    constexpr std::uint64_t kGather =
        0x0102'0408'1020'4080;  // Moves the low bit of each byte to the top byte.
    LineMask lines = 0;
    for (unsigned first = kLinesPerBlock; first > 0;) {
      std::uint64_t states = 0;
      std::memcpy(&states, byte_of(block) + (first -= 8), sizeof states);
      states &= kLowBits * bits;
      lines = lines << 8 | ((states | states >> 1) & kLowBits) * kGather >> 56;
    }
    return lines;
  }
};

}  // namespace gclab
