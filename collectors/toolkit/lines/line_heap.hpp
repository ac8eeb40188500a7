// A mark-region space and a large-object space that share one capacity. Each has addresses for all of it, so
// blocks that are in use never stand in the way of a large object. What one space gains, the other gives to
// the system.
//
//   | blocks ->                          | large objects ->                   |     twice the maximum
//
// Invariant: the blocks in use and the large objects fit in the capacity, and with the idle memory they
// exceed it by at most 1/16, unless its pages are a hugetlb pool's. One lock guards both spaces.
#pragma once

#include <gclab/collectors/toolkit/lines/line_flags.hpp>
#include <gclab/collectors/toolkit/spaces/large_object_space.hpp>
#include <gclab/collectors/toolkit/spaces/mark_region_space.hpp>
#include <gclab/collectors/toolkit/tables/live_map.hpp>
#include <gclab/core/os/mutex.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

inline constexpr SpaceRole kLargeObjects{"large_objects"};

/// Who asks for room decides how much must be left.
enum class Claimant : std::uint8_t {
  kMutator,     ///< It keeps to the Allowance, above the floor.
  kCollector,   ///< It leaves the floor: a few blocks, without which a fragmented heap could never recover.
  kLastResort,  ///< An evacuation of blocks that were just measured, and that hold nothing pinned.
};

class GCLAB_API LineHeap {
 public:
  struct Sizing {
    unsigned min_free_percent;
    unsigned max_free_percent;
    Bytes max_young;
  };

  /// What the mutators may take until the next collection.
  struct Allowance {
    double survival = 0;  ///< They leave room, in holes or blocks, to copy this share of what they allocate.
    Bytes headroom{};     ///< And at least this in free blocks.
    Bytes most{SIZE_MAX};
    /// Small holes are used first. If not, mutators leave them alone, and copies go there last.
    bool uses_narrow_holes = true;
    /// The next collection costs less than moving many pages from one space to the other.
    bool is_cheap_to_collect = false;
  };

  struct Census {
    Bytes capacity;
    Bytes free;    ///< Whole blocks, less the floor.
    Bytes roomy;   ///< The holes of blocks that have a large one.
    Bytes narrow;  ///< Those of the others.
    Bytes young;   ///< In blocks: what was handed out since the last collection.
    Bytes live;    ///< As far as the sweeps know. It has the large objects too.
    Bytes wasted;  ///< The rest of the lines that they left in use.

    /// For objects of any size.
    Bytes available() const { return free + roomy; }
    /// What evacuation could add to that.
    Bytes scattered() const { return narrow + wasted; }
  };

  /// The free lines of some blocks: `hole`, and those that are in `rest`.
  struct Room {
    Span hole;
    Span rest;
  };

  /// The reservation must be twice the maximum.
  LineHeap(HeapContext& heap, Sizing sizing);

  const HeapContext& context() const { return heap_; }
  const LineTable& lines() const { return lines_; }
  /// Clear outside traces of the whole heap.
  const LiveMap& marks() const { return marks_; }
  /// Under GCConservativeRoots: the room in blocks that has gone to new objects since the last sweep.
  const std::optional<LiveMap>& fresh() const { return fresh_; }
  Address large_start() const { return large_.backing().range().start; }
  bool is_large(Ref object) const { return object.address() >= large_start(); }

  // Any thread.

  Census census() const;
  /// With an eden if it `has_nursery`.
  HeapUsage usage(bool has_nursery) const;
  /// Of the blocks, and of the large objects.
  std::array<Span, 2> committed() const;

  /// One with holes before a free one. Nothing if the claimant may have none. Among many takers, and while
  /// there is plenty, it gives as many in a row as are `wanted`, or they would all wait for the lock.
  std::optional<Room> take_block(Claimant claimant, bool for_medium_object, std::size_t wanted = 1);
  /// For HoleCursor. Relaxed: it is only a hint.
  void count_takers(int more) { takers_.fetch_add(more, std::memory_order_relaxed); }
  /// What is left of a block that was taken goes to whoever asks next, until the next collection.
  void hand_on(const Room& room, bool for_medium_object);
  Span allocate_large(Claimant claimant, Bytes size);
  /// For the owner of that room.
  void note_fresh(Span room) const {
    if (fresh_) fresh_->set(room, true);
  }
  /// So that a collector can take that much. False if the heap cannot grow so far.
  bool grow_for(Bytes size);

  // Sweeping, by one thread for each block or object, and while the mutators run if need be.

  /// Frees each block's lines but for the live ones.
  void sweep(std::span<const MarkRegionSpace::Survey> surveys);
  void free_large(Ref object);
  /// Those that have survived a collection.
  std::vector<Ref> old_large_objects() const;

  // In a pause.

  bool has_young() const { return blocks_.has_taken() || !young_large_.empty(); }
  bool is_in_old_object(Address slot) const;
  /// Null if the address is in none.
  Ref large_object_at(Address inside) const;
  /// As of its last sweep.
  Bytes live_in(Address block) const { return blocks_.live_in(block); }

  /// At its start.
  void forget_handed_on() { handed_on_ = {}; }
  void allow(const Allowance& allowance);
  /// Grows, or else shrinks if it `may_shrink`, until the free share is within the Sizing.
  void resize(bool may_shrink);

  /// Condemns the lines of the sparsest blocks, so that their objects fit in what the claimant may take. If
  /// they are `for_later`, they hold no more than that, and have no large hole that the mutators would miss
  /// meanwhile.
  std::vector<Address> condemn(const Pause& pause, Workers& workers, Claimant claimant,
                               std::optional<Bytes> for_later);
  /// They hold the young objects, ascend, and stretch from one end of the heap to the other.
  std::vector<Span> young_ranges() const;
  /// Makes a line kKept if it is `moving` and a pinned object starts in it.
  void keep_pinned(const Pause& pause, Line moving) const;

  /// After the young objects were evacuated: frees all that is still kYoung. Returns the size of the large
  /// ones that are left.
  Bytes sweep_young(Workers& workers);
  /// After a trace of the whole heap: frees what is not marked, and clears the marks. Those of the blocks
  /// go to `kept` first, if that is given.
  void sweep_unmarked(Workers& workers, const LiveMap* kept = nullptr);

 private:
  /// What a claimant may take.
  struct Share {
    Bytes free;
    Bytes holes;
  };

  Bytes floor() const;
  Bytes unused() const { return capacity_ - blocks_.used() - large_.used(); }
  Bytes holes() const;
  Share share_of(Claimant claimant) const;
  Bytes young_left() const;
  bool set_capacity(Bytes capacity);
  void release_excess(Backing& first, Backing& second);
  void sweep_blocks(Workers& workers, MarkRegionSpace::Sweep which,
                    FunctionRef<MarkRegionSpace::Survey(Address)> survey, FunctionRef<void()> sweep_large);
  void zap(Address block, LineMask freed) const;

  HeapContext& heap_;
  Sizing sizing_;
  LineTable lines_{heap_.memory};
  LiveMap marks_{heap_.memory};
  std::optional<LiveMap> fresh_;
  Counter& free_blocks_taken_ = heap_.metrics.counter("free_blocks_taken");
  Counter& recyclable_blocks_taken_ = heap_.metrics.counter("recyclable_blocks_taken");
  Counter& large_allocated_ = heap_.metrics.counter("large_allocated", "bytes");
  Counter& blocks_condemned_ = heap_.metrics.counter("blocks_condemned");

  mutable Mutex mutex_{"the lock on the free blocks"};
  std::atomic<int> takers_{0};
  Bytes capacity_;
  MarkRegionSpace blocks_;
  LargeObjectSpace large_;
  std::vector<Ref> young_large_;
  Bytes young_large_size_;
  std::array<std::optional<Room>, 2> handed_on_;  ///< By whether it is for medium objects.
  Allowance allowance_;
  Bytes released_;  ///< Since that was set.
};

}  // namespace gclab
