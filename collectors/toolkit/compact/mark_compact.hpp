// The full-collection kernel: marks the heap, then slides the live objects down in address order, through the
// old generation and on into the young spaces. A permanent generation is compacted within itself.
// Every full collector is a setting of it.
//
//   1. Mark (mark.hpp).
//   2. Count each region's live bytes, in parallel.
//   3. Plan where each region goes: a prefix sum, above the dense prefix that the collector chooses.
//   4. Move the regions and update their references, in parallel and in one pass (detail/region_mover.hpp).
//   5. Clear the marks, in parallel.
#pragma once

#include <span>
#include <vector>

#include <gclab/collectors/toolkit/compact/compaction_plan.hpp>
#include <gclab/collectors/toolkit/spaces/old_space.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/pause.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

/// What a collector may know when it chooses a dense prefix.
struct Liveness {
  static constexpr Bytes kRegionSize = LiveMap::kRegionSize;

  std::vector<Bytes> old_regions;  ///< The live bytes in each whole region below the old generation's top.
  Bytes old;
  Bytes young;
};

struct Compaction {
  OldSpace& old;
  std::span<Space* const> young;  ///< In the order in which they are filled, once `old` is full.
  Staff staff;
  /// How many regions at the bottom stay in place, with their dead objects turned into filler.
  FunctionRef<std::size_t(const Liveness&)> dense_prefix;
  Overflow overflow = Overflow::kNextSpace;
};

/// The same for a heap of regions, in which all that survives becomes old.
struct RegionCompaction {
  std::vector<Space*> spaces;        ///< Ascending. No object will reach from one into the next.
  std::vector<Span> pinned;          ///< Each is one live object that stays, outside those spaces.
  const CardTable* cards = nullptr;  ///< If given, it cleans those of all these.
};

namespace detail {
struct Recording;
}

class GCLAB_API MarkCompact {
 public:
  explicit MarkCompact(HeapMemory& memory) : live_{memory}, plan_{memory, live_} {}

  /// Others may mark in it between collections, if they clear it before the next.
  const LiveMap& live() const { return live_; }

  /// Also gives the collection its workers' figures.
  void collect(CollectionScope& collection, Workers& workers, const Compaction& compaction);
  /// `choose` is called after marking.
  void collect(CollectionScope& collection, Workers& workers, const ObjectStarts& starts,
               FunctionRef<RegionCompaction()> choose);

  /// Where some of the objects that the last collection found in `used`, a space's contents, now start: the
  /// first of each region, in the order in which they were laid out.
  void list_destinations(Span used, std::vector<Address>& objects) const {
    for (Address start = used.start; start < used.end; start += LiveMap::kRegionSize) {
      if (plan_.region(start).live != plan_.region(start).tail) objects.push_back(plan_.destination(start));
    }
  }

 private:
  /// Also cleans the cards of the regions below `cards_end`.
  void count(Pause& pause, Workers& workers, Staff staff, std::span<const Address> regions,
             const CardTable* cards, Address cards_end);
  /// Steps 4 and 5.
  void carry_out(CollectionScope& collection, Workers& workers, Staff staff,
                 const detail::Recording& recording, std::span<const Address> regions);
  void move(Pause& pause, Workers& workers, Staff staff, const detail::Recording& recording,
            std::span<const Address> regions);

  LiveMap live_;
  detail::CompactionPlan plan_;
  std::vector<std::vector<std::uint64_t>> region_buffers_;  ///< By worker.
};

}  // namespace gclab
