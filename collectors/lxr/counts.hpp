// The reference counts: two bits for each word of the heap, and so one word for each line. Mutators never
// touch them. All accesses are relaxed, since phases order whatever depends on a count.
//
// Invariant: only the first word of an old object has a count. One that reaches kStuck stays there.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::lxr {

class Counts {
 public:
  static constexpr unsigned kStuck = 3;

  explicit Counts(HeapMemory& memory) : lines_{memory.add_side_table<std::uint64_t, kLineSize.count>()} {}

  unsigned of(Ref object) const { return of_line(object.address()) >> shift(object) & kStuck; }
  void prefetch(Ref object) const { gclab::prefetch<Intent::kWrite>(Address::of(&lines_[object.address()])); }

  // These two return the count that the object had. `alone`: no other thread changes any.

  unsigned increment(Ref object, bool alone) const {
    return add(object, std::uint64_t{1} << shift(object), alone);
  }
  unsigned decrement(Ref object, bool alone) const {
    return add(object, -(std::uint64_t{1} << shift(object)), alone);
  }

  // For the one thread that changes the line's counts.

  /// Of an object that has none. Any object may be made kStuck.
  void set(Ref object, unsigned count) const {
    store(object.address(), of_line(object.address()) | std::uint64_t{count} << shift(object));
  }
  /// Takes the counts from the words whose bit in `marked` is clear. Returns how many objects lost one.
  unsigned keep_only(Address line, std::uint32_t marked) const {
    const std::uint64_t counts = of_line(line);
    if (counts == 0 || marked == UINT32_MAX) return 0;
    const std::uint64_t lost = counts & ~doubled(marked);
    store(line, counts ^ lost);
    return std::popcount(starts(lost));
  }

  // By line.

  bool has_any(Address line) const { return of_line(line) != 0; }
  /// Needs has_any().
  Ref last_in(Address line) const { return last_of(line, of_line(line)); }
  /// The last object that has a count, from `floor`, which starts a line, up to the address. Null if none
  /// does.
  Ref last_up_to(Address at, Address floor) const {
    Address line = align_down(at, kLineSize);
    std::uint64_t counts = of_line(line) & ~std::uint64_t{0} >> (62 - shift(Ref::at(align_down(at, kWord))));
    while (counts == 0 && line > floor) counts = of_line(line = line - kLineSize);
    return counts != 0 ? last_of(line, counts) : Ref{};
  }
  /// Calls `visit(Ref)` for each object that has a count.
  template <class Visit>
  void for_each(Span lines, Visit visit) const {
    for (Address line = lines.start; line < lines.end; line += kLineSize) {
      for (std::uint64_t rest = starts(of_line(line)); rest != 0; rest &= rest - 1)
        visit(Ref::at(line + kWord * (std::countr_zero(rest) / 2)));
    }
  }

 private:
  static constexpr std::uint64_t kLowBits = 0x5555'5555'5555'5555;

  static unsigned shift(Ref object) { return object.address().bits / (kWord.count / 2) % 64; }
  static Ref last_of(Address line, std::uint64_t counts) {
    return Ref::at(line + kWord * ((std::bit_width(counts) - 1) / 2));
  }
  /// The low bit of each count that is not zero.
  static std::uint64_t starts(std::uint64_t counts) { return (counts | counts >> 1) & kLowBits; }
  /// Each bit twice.
  static std::uint64_t doubled(std::uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000'ffff'0000'ffff;
    bits = (bits | bits << 8) & 0x00ff'00ff'00ff'00ff;
    bits = (bits | bits << 4) & 0x0f0f'0f0f'0f0f'0f0f;
    bits = (bits | bits << 2) & 0x3333'3333'3333'3333;
    return ((bits | bits << 1) & kLowBits) * 3;
  }

  std::uint64_t of_line(Address at) const {
    return std::atomic_ref{lines_[at]}.load(std::memory_order_relaxed);
  }
  void store(Address at, std::uint64_t counts) const {
    std::atomic_ref{lines_[at]}.store(counts, std::memory_order_relaxed);
  }

  unsigned add(Ref object, std::uint64_t change, bool alone) const {
    std::uint64_t seen = of_line(object.address());
    while (true) {
      const unsigned count = seen >> shift(object) & kStuck;
      const std::uint64_t changed = seen + (count == kStuck ? 0 : change);
      if (alone) {
        store(object.address(), changed);
        return count;
      }
      if (count == kStuck || std::atomic_ref{lines_[object.address()]}.compare_exchange_weak(
                                 seen, changed, std::memory_order_relaxed))
        return count;
    }
  }

  SideTable<std::uint64_t, kLineSize.count> lines_;
};

}  // namespace gclab::lxr
