// What marking found: one bit for every live word, and for each region the object that reaches into it.
//
// With a bit per word, the live bytes before any object are a popcount away, so compaction keeps no
// forwarding addresses in headers. Invariant: all of it is zero outside full collections and cycles.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <concepts>

#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/memory/heap_memory.hpp>

namespace gclab {

class LiveMap {
 public:
  /// What one word of the map covers.
  static constexpr Bytes kBlockSize = kWord * 64;
  /// The unit of compaction. Every space starts on a multiple of it.
  static constexpr Bytes kRegionSize = 64_KiB;

  /// The live object that starts before a region and reaches into it, if any.
  struct Crossing {
    Ref object;
    Header header;

    Address end() const { return object.address() + header.size(); }
  };

  explicit LiveMap(HeapMemory& memory)
      : bits_{memory.add_side_table<std::uint64_t, kBlockSize.count>()},
        crossings_{memory.add_side_table<Crossing, kRegionSize.count>()} {}

  static unsigned bit_of(Address at) { return at.bits / kWord.count % 64; }

  // Marking is relaxed throughout: a mark publishes nothing, since each marker reads the object itself.

  bool is_marked(Ref object) const {
    return (word(object.address()).load(std::memory_order_relaxed) >> bit_of(object.address()) & 1) != 0;
  }
  void prefetch(Ref object) const { gclab::prefetch<Intent::kWrite>(Address::of(&bits_[object.address()])); }

  /// True for the one caller that marks it first. `alone`: no other thread is marking.
  bool try_mark(Ref object, Header header, Bytes size, bool alone) const {
    return try_mark(object, header, size, [alone](Address) { return alone; });
  }

  /// `alone(Address)`: no other thread is marking in that block.
  template <std::invocable<Address> Alone>
  bool try_mark(Ref object, Header header, Bytes size, Alone alone) const {
    const Address start = object.address();
    const unsigned first = bit_of(start);
    const std::size_t words = size / kWord;
    if (first + words > 64) [[unlikely]] {
      if (!try_set(start, ~std::uint64_t{0} << first, alone)) return false;
      mark_rest(object, header, {align_down(start, kBlockSize) + kBlockSize, start + size}, alone);
      return true;
    }
    return try_set(start, ~std::uint64_t{0} >> (64 - words) << first, alone);
  }

  /// Without a branch on where the block ends. The object is smaller than a block, and no other thread is
  /// marking in its first block or the next, which is of the same region.
  void mark_small(Ref object, Bytes size) const {
    std::uint64_t* const bits = &bits_[object.address()];
    const auto add = [](std::atomic_ref<std::uint64_t> to, std::uint64_t mask) {
      to.store(to.load(std::memory_order_relaxed) | mask, std::memory_order_relaxed);
    };
    const std::uint64_t ones = (std::uint64_t{1} << size / kWord) - 1;
    add(std::atomic_ref{bits[0]}, ones << bit_of(object.address()));
    add(std::atomic_ref{bits[1]}, ones >> 1 >> (63 - bit_of(object.address())));
  }

  /// Marks or unmarks memory in which no marker can find an object. It records no crossing.
  void set(Span range, bool live) const {
    for (Address at = range.start; at < range.end; at = align_down(at, kBlockSize) + kBlockSize) {
      const std::size_t words = std::min<std::size_t>((range.end - at) / kWord, 64 - bit_of(at));
      const std::uint64_t mask = ~std::uint64_t{0} >> (64 - words) << bit_of(at);
      if (words == 64) {
        word(at).store(live ? mask : 0, std::memory_order_relaxed);
      } else if (live) {
        word(at).fetch_or(mask, std::memory_order_relaxed);
      } else {
        word(at).fetch_and(~mask, std::memory_order_relaxed);
      }
    }
  }

  // After marking.

  /// The first dead word of the range, or its end.
  Address skip_live(Span range) const { return skip(range, ~std::uint64_t{0}); }
  /// Calls `visit(Ref)`, which returns the object's size, for the live objects from the start of `rest`,
  /// which is in the midst of none. Returns how far it came, which is a little way.
  template <class Visit>
  Address visit_some(Span rest, Visit visit) const {
    const Address limit = std::min(rest.start + 16_KiB, rest.end);
    prefetch_live({rest.start, limit});
    Address at = rest.start;
    while (at < limit) {
      // Within a run, the next object's address waits for no load from the map.
      if ((bits_[at] >> bit_of(at) & 1) != 0) {
        at += visit(Ref::at(at));
      } else {
        at = skip({at, limit}, 0);
      }
    }
    return at;
  }
  /// Of the blocks that the range touches.
  Bytes live_bytes(Span range) const {
    std::size_t words = 0;
    for (Address block = range.start; block < range.end; block += kBlockSize) words += count(bits_[block]);
    return kWord * words;
  }
  /// Moves the other's marks here, in every region that the range touches. It records no crossing.
  void absorb(const LiveMap& other, Span range) const {
    for (Address region = range.start; region < range.end; region += kRegionSize) {
      std::uint64_t any = 0;
      for (Address block = region; block < region + kRegionSize; block += kBlockSize) {
        any |= other.bits_[block];
        bits_[block] |= other.bits_[block];
      }
      if (any != 0) other.clear_region(region);
    }
  }
  /// Gives whole blocks the other's marks. It records no crossing.
  void copy(const LiveMap& other, Span range) const {
    std::copy_n(&other.bits_[range.start], range.size() / kBlockSize, &bits_[range.start]);
  }
  /// The first word of the run that holds `live`, but not below `floor`.
  Address start_of_run(Address live, Address floor) const {
    Address block = align_down(live, kBlockSize);
    std::uint64_t dead = ~bits_[block] & ((std::uint64_t{1} << bit_of(live)) - 1);
    while (dead == 0 && block > floor) dead = ~bits_[block = block - kBlockSize];
    return std::max(block + kWord * std::bit_width(dead), floor);
  }
  /// The first run of dead words in the range. Empty if there is none.
  Span next_hole(Span range) const {
    const Address start = skip_live(range);
    return {start, skip({start, range.end}, 0)};
  }

  /// The 64 bits of the block that holds `at`. Those of one region are adjacent.
  const std::uint64_t& bits(Address at) const { return bits_[at]; }
  /// The live words among those. Most blocks are empty or full, and a portable popcount is a call.
  static unsigned count(std::uint64_t bits) { return bits == 0 ? 0 : ~bits == 0 ? 64 : std::popcount(bits); }
  const Crossing& crossing(Address region) const { return crossings_[region]; }

  void clear_region(Address region) const {
    std::fill_n(&bits_[region], kRegionSize / kBlockSize, 0);
    crossings_[region] = {};
  }
  /// Every region that the range touches.
  void clear(Span range) const {
    for (Address region = align_down(range.start, kRegionSize); region < range.end; region += kRegionSize)
      clear_region(region);
  }

 private:
  std::atomic_ref<std::uint64_t> word(Address at) const { return std::atomic_ref{bits_[at]}; }

  void prefetch_live(Span range) const {
    for (Address block = align_down(range.start, kBlockSize); block < range.end; block += kBlockSize) {
      Address line = block;
      for (std::uint64_t rest = bits_[block]; rest != 0; rest >>= 8, line += kWord * 8)
        gclab::prefetch((rest & 0xff) != 0 ? line : block);
    }
  }

  /// Skips the words whose bit is as in `pattern`, which is all ones or all zeros.
  Address skip(Span range, std::uint64_t pattern) const {
    for (Address at = range.start; at < range.end; at = align_down(at, kBlockSize) + kBlockSize) {
      if (const std::uint64_t others = (bits_[at] ^ pattern) >> bit_of(at); others != 0)
        return std::min(at + kWord * std::countr_zero(others), range.end);
    }
    return range.end;
  }

  /// Fails if the bits are set already. They are all one object's, so they are set together or not at all.
  bool try_set(Address at, std::uint64_t mask, auto is_alone) const {
    const bool alone = is_alone(at);
    std::uint64_t seen = word(at).load(std::memory_order_relaxed);
    while ((seen & mask) == 0) {
      if (alone) {
        word(at).store(seen | mask, std::memory_order_relaxed);
        return true;
      }
      if (word(at).compare_exchange_weak(seen, seen | mask, std::memory_order_relaxed)) return true;
    }
    return false;
  }

  void mark_rest(Ref object, Header header, Span rest, auto alone) const {
    for (Address block = rest.start; block < rest.end; block += kBlockSize) {
      if (block == align_down(block, kRegionSize)) crossings_[block] = {object, header};
      if (rest.end - block >= kBlockSize) {
        word(block).store(~std::uint64_t{0}, std::memory_order_relaxed);
      } else {
        try_set(block, (std::uint64_t{1} << bit_of(rest.end)) - 1, alone);
      }
    }
  }

  SideTable<std::uint64_t, kBlockSize.count> bits_;
  SideTable<Crossing, kRegionSize.count> crossings_;
};

}  // namespace gclab
