// When the Parallel collectors collect. A request that eden refuses, and that is under half of eden, climbs
// five levels until one serves it:
//
//   1. A young collection, and a full one ("Ergonomics") if the next promotion might not fit. Try eden.
//   2. A full collection, if level 1 ran none. Try eden.
//   3. Try the old generation.
//   4. A full collection that clears soft references and leaves nothing dead. Try eden.
//   5. Try the old generation.
//
// Its tests count committed bytes. So without the adaptive policy, which grows the old generation, every
// collection after that has filled is a full one, as in HotSpot.
#pragma once

#include <mutex>

#include <gclab/collectors/hotspot/adaptive/ergonomics.hpp>
#include <gclab/collectors/hotspot/generational/permanent_policy.hpp>
#include <gclab/core/base/decaying_average.hpp>

namespace gclab {

class ParallelPolicy {
 public:
  ParallelPolicy(Generations& generations, Young& young, Old& old)
      : generations_{generations}, young_{young}, old_{old} {}

  Span allocate(const Allocation& request);
  Span collect(Pause& pause, const Allocation& pending);

 private:
  /// After a small object had to go to the old generation, so many more may follow it before the next
  /// collection, which would most likely free nothing. Only a request that eden serves at level 1 or 2 ends
  /// the series early; an explicit collection does not.
  static constexpr unsigned kOverflowAllocations = 63;

  bool is_large(Bytes size) { return size >= generations_.young().eden().capacity() / 2; }
  Span allocate_in_old(Bytes size);

  Span climb(Pause& pause, const Allocation& pending);
  bool run_young(Pause& pause);
  bool try_young(Pause& pause);
  /// Level 1. True if it ran a full collection.
  bool collect_young_or_more(Pause& pause);
  void collect_young_and_full(Pause& pause, DeadWood dead_wood);
  void collect_full(Pause& pause, Cause cause, DeadWood dead_wood);

  Generations& generations_;
  Young& young_;
  Old& old_;
  Ergonomics ergonomics_{generations_,
                         {.moving_boundary = true, .overhead_limit = generations_.heap().sizes.adaptive}};
  PermanentPolicy permanent_{generations_, {.grows_in_stages = false}};

  std::mutex allocating_in_old_;  ///< Guards the next two outside pauses.
  DecayingAverage direct_allocation_{*generations_.flags().average_weight,
                                     *generations_.flags().promoted_padding};
  unsigned overflow_allocations_left_ = 0;
};

}  // namespace gclab
