// The copying kernel: moves every live object out of a range of the heap. All young collectors are settings
// of it.
//
//   1. Workers claim the roots and the old generation's dirty cards, and trace from each as they go. If
//      promotion may fill holes among those cards, a phase before this one gathers their slots.
//   2. References are processed.
//   3. The weak tables follow the objects that moved, and the copy buffers are retired.
#pragma once

#include <array>

#include <gclab/collectors/toolkit/spaces/old_space.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/pause.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

/// Some cards of a region or space, as one task.
struct CardStripe {
  Span objects;  ///< All that the region holds. If it may be promoted into, it must end on a card.
  Span cards;
};

struct Evacuation {
  static constexpr unsigned kNeverTenure = Header::kMaxAge + 1;
  /// A lone worker needs no buffers: it takes all the room there is, and gives back the rest.
  static constexpr Bytes kUnbuffered{~std::size_t{0}};

  /// Without an old generation, so many live bytes always fit in a space, whatever the buffers waste.
  static constexpr Bytes sure_to_fit(Bytes capacity) { return align_down(capacity - capacity / 8, 256_B); }

  Span condemned;    ///< It may enclose `survivors`.
  Space& survivors;  ///< Empty.
  Bytes survivor_buffer = 32_KiB;

  /// If given, its dirty cards are roots, and those of the spaces below it. It takes the objects that have
  /// reached the threshold or do not fit in `survivors`. It lies below `condemned`.
  OldSpace* old = nullptr;
  Bytes promotion_buffer = 8_KiB;
  unsigned tenuring_threshold = kNeverTenure;
  std::size_t cards_per_task = 128;
  Staff staff = Staff::kAll;
};

struct GCLAB_API Evacuated {
  /// Some objects found no room and were kept in place: call repair_after_failure() on their spaces.
  bool failed = false;
  bool overflowed = false;  ///< Some below the threshold did not fit in the survivor space.
  std::array<Bytes, Header::kMaxAge + 1> survivors_by_age{};
  std::size_t cards = 0;    ///< Scanned.
  double card_seconds = 0;  ///< The workers' mean time for that; measured only among regions.

  /// The tenuring threshold that keeps the survivors within the desired size (Ungar and Jackson, OOPSLA
  /// 1988). The event gets it too, with the ages.
  unsigned next_threshold(Bytes desired_survivors, unsigned max_threshold, CollectionEvent& event) const;
};

/// Also gives the collection its workers' figures.
GCLAB_API Evacuated evacuate(CollectionScope& collection, Workers& workers, const Evacuation& evacuation);

/// Makes a space walkable after a failed evacuation: kept objects become ordinary, and moved ones filler.
GCLAB_API void repair_after_failure(const Space& space);

}  // namespace gclab
