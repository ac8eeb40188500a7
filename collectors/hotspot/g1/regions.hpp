// The heap as regions of one size. It is committed from the bottom up. Old and humongous regions are taken
// from the bottom and young ones from the top, which keeps long runs free for humongous objects.
//
//   | humongous . . | old | old | free | old | free | free | survivor | eden | eden |   not committed   |
//
// Invariant: a region's zones say what its role means for the barrier, and only old and humongous regions
// have cards that are not clean. A free region counts as young there, so eden and survivors change no zone.
#pragma once

#include <functional>

#include <gclab/plugin.hpp>

namespace gclab::g1 {

/// A humongous object's first region has a space that covers them all, and the others are its tail.
enum class Role : std::uint8_t { kFree, kEden, kSurvivor, kOld, kHumongous, kTail };

struct Region {
  bool is_young() const { return role == Role::kEden || role == Role::kSurvivor; }
  bool is_old() const { return role == Role::kOld || role == Role::kHumongous; }
  Bytes live() const { return space.used() - dead; }
  /// Where objects can start.
  Span zones() const {
    return role == Role::kHumongous ? Span::of(space.bottom(), Zones::kSize) : space.range();
  }

  alignas(64) Space space;
  Role role = Role::kFree;
  std::uint8_t remembered_set = 0;  ///< Of a candidate for mixed collections.
  Bytes dead;                       ///< Only of a cycle's snapshot and its candidates.

  Bytes settled;  ///< What Regions::settle() has counted of it.

  // Of a humongous object.

  bool is_new = false;          ///< It has seen no collection.
  bool awaits_rebuild = false;  ///< It is remembered, but its cards have yet to be found.
  /// To it, from the cards that this pause has scanned. Relaxed: it is read after the trace.
  std::atomic<std::size_t> references{0};
};

using RegionPackets = WorkPackets<Region>;

class Regions {
 public:
  explicit Regions(HeapContext& heap);

  Bytes region_size() const { return size_; }
  bool is_humongous(Bytes object) const { return object > size_ / 2; }
  std::size_t needed_for(Bytes bytes) const { return align_up(bytes, size_) / size_; }
  Region& at(Address address) const { return *table_[(address - reserved_.start) / size_]; }
  /// The same, but the first of a humongous object's.
  Region& holding(Address address) const;
  const Zones& zones() const { return zones_; }
  const CardTable& cards() const { return cards_; }
  const ObjectStarts& starts() const { return starts_; }
  const HomeNodes& nodes() const { return nodes_; }
  const ForcedPaths& forced() const { return heap_.forced; }

  // Any thread.

  struct Census {
    std::size_t of(Role role) const { return by_role.at(static_cast<std::size_t>(role)); }
    std::size_t old() const { return of(Role::kOld) + of(Role::kHumongous) + of(Role::kTail); }
    /// Free, or yet to be committed.
    std::size_t available() const { return of(Role::kFree) + reserved - committed; }

    std::array<std::size_t, 6> by_role{};
    std::size_t committed = 0;
    std::size_t reserved = 0;
  };
  Census census() const;
  /// With room for so many eden regions.
  HeapUsage usage(std::size_t eden_target) const;
  /// Among those that are not free, ascending. So a pause pays nothing for an unused part of the heap.
  std::vector<Region*> select(FunctionRef<bool(const Region&)> wanted) const {
    return select(in_use_, wanted);
  }

  /// The same, and then a shared archive's writable objects as if they were an old region.
  std::vector<Region*> select_with_archive(FunctionRef<bool(const Region&)> wanted);
  // These two read no other region.
  std::vector<Region*> young() const { return select(unsettled_, std::mem_fn(&Region::is_young)); }
  std::vector<Region*> humongous() const {
    return select(humongous_, [](const Region&) { return true; });
  }
  const Region& archive() const { return archive_; }

  // These grow the heap if they must, and return null if it cannot.

  /// On that node, if it has one free.
  Region* take_young(Role role, unsigned node, FunctionRef<bool(const Census&)> allowed);
  Region* take_old();
  /// Its space holds the object, recorded.
  Region* take_humongous(Bytes object);

  // In a pause.

  Span committed() const { return Span::of(reserved_.start, size_ * census_.committed); }
  /// All that are committed, but for the humongous ones. Ascending.
  std::vector<Region*> movable() const;
  void release(Region& region);
  /// Takes a region of any role but the humongous ones, with what it holds.
  void make_old(Region& region);
  /// Says that no old region but `open` will grow, so that usage() need not read them again.
  void settle(const Region* open);
  /// As far as the reservation, the system and the regions in use allow.
  void resize(std::size_t count);

 private:
  Span range_of(std::size_t index) const { return Span::of(reserved_.start + size_ * index, size_); }
  std::size_t index_of(const Region& region) const {
    return (region.space.bottom() - reserved_.start) / size_;
  }
  IndexSet& free_list_of(std::size_t index) { return free_[index / stripe_ % free_.size()]; }
  std::vector<Region*> select(const IndexSet& among, FunctionRef<bool(const Region&)> wanted) const;
  void set_role(Region& region, Role role);
  bool grow(std::size_t count);
  void add_committed(std::size_t count);

  Region archive_;
  HeapContext& heap_;
  Span reserved_;
  Bytes size_;
  Zones zones_;
  CardTable cards_;
  ObjectStarts starts_;
  HomeNodes nodes_;
  std::size_t stripe_;  ///< So many regions in a row are on one node.

  mutable Mutex mutex_{"the lock on the table of regions"};
  std::vector<std::unique_ptr<Region>> table_;  ///< Null until first committed.
  std::vector<IndexSet> free_;                  ///< By node.
  IndexSet in_use_;
  IndexSet humongous_{table_.size()};  ///< Without their tails.
  IndexSet unsettled_{table_.size()};
  Bytes settled_;
  Census census_;
};

}  // namespace gclab::g1
