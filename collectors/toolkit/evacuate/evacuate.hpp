// The copying kernel: moves every live object out of a range of the heap. All young collectors are settings
// of it.
//
// The dirty cards of the old generation are roots of its trace (trace/trace.hpp). If promotion may fill holes
// among them, a phase before the trace gathers their slots.
#pragma once

#include <gclab/collectors/toolkit/spaces/old_space.hpp>
#include <gclab/collectors/toolkit/trace/tracing.hpp>

namespace gclab {

/// Some cards of a region or space, as one task.
struct CardStripe {
  Span objects;  ///< All that the region holds. If it may be promoted into, it must end on a card.
  Span cards;
};

struct Evacuation {
  static constexpr unsigned kNeverTenure = Tracing::kNeverTenure;
  /// A lone worker needs no buffers: it takes all the room there is, and gives back the rest.
  static constexpr Bytes kUnbuffered{~std::size_t{0}};

  /// Without an old generation, so many live bytes always fit in a space, whatever the buffers waste.
  static constexpr Bytes sure_to_fit(Bytes capacity) { return align_down(capacity - capacity / 8, 256_B); }

  Span condemned;    ///< It may enclose `survivors`.
  Space& survivors;  ///< Empty.
  Bytes survivor_buffer = 32_KiB;
  Promoter* survivor_source = nullptr;  ///< If given, it hands out the room in `survivors`, to all workers.

  /// If given, its dirty cards are roots, and those of the spaces below it. It takes the objects that have
  /// reached the threshold or do not fit in `survivors`. It lies below `condemned`.
  OldSpace* old = nullptr;
  Bytes promotion_buffer = 8_KiB;
  unsigned tenuring_threshold = kNeverTenure;
  std::size_t cards_per_task = 128;
  Staff staff = Staff::kAll;
  bool resizes_buffers = true;  ///< See Plab::suit(). Only with `old`.
};

/// Also gives the collection its workers' figures.
GCLAB_API Evacuated evacuate(CollectionScope& collection, Workers& workers, const Evacuation& evacuation);

/// Makes a space walkable after a failed evacuation: kept objects become ordinary, and moved ones filler.
GCLAB_API void repair_after_failure(const Space& space);

}  // namespace gclab
