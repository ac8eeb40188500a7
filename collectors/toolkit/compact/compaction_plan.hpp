// Where every live object goes. A new address is its region's base, plus the live words before its block,
// plus a popcount within the block (Abuaiadh et al., OOPSLA 2004; Kermany and Petrank, PLDI 2006).
//
// Invariant: the objects that start in one region go to one space, end to end, and none moves up within its
// own space. So a region's destination overlaps only itself and regions that come before it.
#pragma once

#include <bit>
#include <span>

#include <gclab/collectors/toolkit/tables/live_map.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/memory/space.hpp>

namespace gclab {

/// Where objects go on sliding once the space that they were filling is full.
enum class Overflow : std::uint8_t { kNextSpace, kOwnSpace };

}  // namespace gclab

namespace gclab::detail {

class GCLAB_API CompactionPlan {
 public:
  static constexpr Bytes kRegionSize = LiveMap::kRegionSize;

  struct Region {
    Bytes live;
    Bytes dense;  ///< Up to the first dead word.
    Bytes tail;   ///< Its first live bytes, which belong to an object that starts before it.
    Address tail_destination{};
    bool in_dense_prefix{};
    bool moves{};
    /// It moves, and its contents have not been read yet: nothing may be written over it.
    bool unread{};
  };

  CompactionPlan(HeapMemory& memory, const LiveMap& live)
      : live_{live},
        heap_end_{memory.reserved().end - kWord},
        regions_{memory.add_side_table<Region, kRegionSize.count>()},
        bases_{memory.add_side_table<Address, kRegionSize.count>()},
        words_before_{memory.add_side_table<std::uint16_t, LiveMap::kBlockSize.count>()} {}

  const LiveMap& live() const { return live_; }
  Region& region(Address start) const { return regions_[start]; }

  /// Any worker, once for each region.
  void count(Address start) const {
    const std::uint64_t* const bits = &live_.bits(start);
    std::uint16_t* const words_before = &words_before_[start];
    std::size_t words = 0;
    std::size_t dense = 0;
    for (std::size_t block = 0; block < kRegionSize / LiveMap::kBlockSize; ++block) {
      words_before[block] = static_cast<std::uint16_t>(words);
      words += std::popcount(bits[block]);
      if (dense == 64 * block) dense += std::countr_one(bits[block]);
    }
    const LiveMap::Crossing& crossing = live_.crossing(start);
    regions_[start] = {.live = kWord * words,
                       .dense = kWord * dense,
                       .tail = crossing.object ? std::min(crossing.end() - start, kRegionSize) : 0_B};
  }

  /// Gives the counted `regions` their destinations, and `spaces` their new tops. The first space is the
  /// lowest of them, and its first `dense_prefix` regions stay as they are.
  void lay_out(std::span<const Address> regions, std::span<Space* const> spaces, std::size_t dense_prefix,
               Overflow overflow);
  /// Before that: the same for a space further down, which is compacted within itself.
  void lay_out_apart(std::span<const Address> regions, Space& space);
  /// For counted regions that are left out of that. Their live words come first, and stay.
  void pin(std::span<const Address> regions) const;

  bool anything_moves() const { return anything_moves_ || !moving_apart_.empty(); }
  /// No object below this moves, but for those in moving_apart().
  Address stationary_end() const { return stationary_end_; }
  Span moving_apart() const { return moving_apart_; }

  /// What moving or updating the region reads and writes.
  Bytes traffic(Address start) const {
    return regions_[start].live * (regions_[start].moves ? 2 : anything_moves() ? 1 : 0);
  }
  /// Of the objects that start in the region.
  Address destination(Address start) const { return bases_[start] + regions_[start].tail; }

  /// For a live object that may move.
  Ref forward_moving(Ref object) const {
    const Address at = object.address();
    const std::uint64_t before = live_.bits(at) & ((std::uint64_t{1} << LiveMap::bit_of(at)) - 1);
    return Ref::at(bases_[at] + kWord * (words_before_[at] + std::popcount(before)));
  }
  Ref forward(Ref object) const {
    const bool stays = object.address() < stationary_end_ && !moving_apart_.contains(object.address());
    return stays ? object : forward_moving(object);
  }

 private:
  LiveMap live_;
  Address heap_end_;  ///< Or nearly: the end itself may have no encoding.
  SideTable<Region, kRegionSize.count> regions_;
  SideTable<Address, kRegionSize.count> bases_;  ///< Apart, so that forwarding misses the cache less.
  SideTable<std::uint16_t, LiveMap::kBlockSize.count> words_before_;
  Address stationary_end_;
  Span moving_apart_;
  bool anything_moves_ = false;
};

}  // namespace gclab::detail
