// The heap as regions of one size, committed from the bottom up. Young regions are taken from the top, and
// old ones and runs for humongous objects from the bottom. A region may become old wherever it is.
//
// Invariant: the mutators leave the reserve to those who copy. Any thread may take a region, but only the
// collector changes or frees one.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::shenandoah {

using Traits = RegionMap::Traits;

// A region in use has one of the first four.
inline constexpr Traits kYoung = 1;        ///< The young marking under way decides on it, or else the next.
inline constexpr Traits kFresh = 2;        ///< Young, and taken during this cycle, so all in it is live.
inline constexpr Traits kOldSnapshot = 4;  ///< It was old when the last old marking started.
inline constexpr Traits kPromoted = 8;     ///< Old since then.
inline constexpr Traits kCondemned = 16;
inline constexpr Traits kInPlace = 32;  ///< This cycle has promoted it, and still has its marks.

inline constexpr Traits kAnyYoung = kYoung | kFresh;
inline constexpr Traits kAnyOld = kOldSnapshot | kPromoted;

/// The first region of a humongous object has a space that covers them all, and stands for them.
struct Region {
  alignas(64) Space space;
  Traits traits = 0;
  bool is_humongous = false;
  bool has_copies = false;
  unsigned age = 0;  ///< The cycles that it has stayed in place for.
  Bytes live;        ///< By the last marking that covered it.
  Address recorded;  ///< If it is old, OldSlots knows the objects below this.
};

using RegionList = std::vector<Region*>;
using RegionPackets = WorkPackets<Region>;

inline std::vector<Span> spans_of(const RegionList& regions) {
  std::vector<Span> spans(regions.size());
  std::ranges::transform(regions, spans.begin(),
                         [](const Region* region) { return region->space.used_span(); });
  return spans;
}

/// Who takes a region, and for what.
enum class Purpose : std::uint8_t { kMutator, kLastResort, kSurvivors, kPromotion };

class Regions {
 public:
  explicit Regions(HeapContext& heap);

  Bytes region_size() const { return size_; }
  bool is_humongous(Bytes object) const { return object > size_ / 2; }
  const RegionMap& map() const { return map_; }
  Region& at(Address address) { return table_[index_of(address)]; }

  struct Census {
    Bytes committed;
    Bytes young;  ///< In whole regions, as are the rest.
    Bytes old;
    Bytes reserve;
    Bytes uncommitted;

    Bytes in_use() const { return young + old; }
    Bytes free() const { return committed - in_use(); }
    /// To mutators, if the heap grows.
    Bytes available() const { return std::max(free() + uncommitted, reserve) - reserve; }
  };
  Census census() const;
  /// `unclaimed` is what is left of the young region that is being filled.
  HeapUsage usage(Bytes unclaimed) const;
  /// For the verifier.
  bool holds(Ref object) const {
    return map_.has_any(object, kAnyYoung | kAnyOld) &&
           table_[index_of(object.address())].space.used_span().contains(object.address());
  }
  /// Those with any of the traits, ascending.
  RegionList select(Traits wanted);

  /// One, or as many in a row as a humongous `object` needs. The heap grows if it must. Null if it cannot.
  Region* take(Purpose purpose, Bytes object);

  // For the collector.

  /// Whether the regions that mutators take are fresh. Turning that off makes all fresh ones young.
  void set_in_cycle(bool in_cycle);
  void set_reserve(Bytes reserve);
  void relabel(Region& region, Traits traits);
  void release(Region& region);
  /// As far as the reservation, the system and the regions in use allow. Shrinking needs a pause.
  void resize(Bytes capacity);
  /// All that are committed, but for the humongous ones. Ascending. In a pause.
  RegionList movable();
  /// For usage(), which otherwise counts whole regions: finds out how much of the old ones is in use.
  void tally();

 private:
  std::size_t index_of(Address at) const { return (at - reserved_.start) / size_; }
  Address start_of(std::size_t index) const { return reserved_.start + size_ * index; }
  std::optional<std::size_t> find_free(std::size_t count, bool from_top);
  bool grow(std::size_t count);
  void set_traits(Region& region, Traits traits);

  HeapContext& heap_;
  const Span reserved_ = heap_.memory.reserved();
  const Bytes size_ = heap_.sizes.region_size;
  const RegionMap map_{heap_.memory};

  mutable Mutex mutex_{"the lock on the table of regions"};
  std::vector<Region> table_;
  IndexSet free_;  ///< Among the committed.
  Census census_;
  Traits for_mutators_ = kYoung;
  Bytes old_slack_;
};

}  // namespace gclab::shenandoah
