// When DefNew and ParNew collect, over Tenured. A request that cannot be served climbs these steps:
//
//   1. Try eden; or the old generation, if the request is pretenured or bigger than eden.
//   2. A young collection if it is safe, and a full one if that was not enough.
//   3. Try eden and the old generation, and then expand it.
//   4. A full collection that clears soft references and leaves nothing dead. Try both, without expanding.
#pragma once

#include <gclab/collectors/generational/generational_collector.hpp>
#include <gclab/collectors/generational/padded_average.hpp>
#include <gclab/collectors/serial/resizer.hpp>

namespace gclab {

class SerialPolicy {
 public:
  SerialPolicy(Generations& generations, Young& young, Old& old);

  Span allocate(const Allocation& request);
  Span collect(Pause& pause, const Allocation& pending);

 private:
  bool is_pretenured(Bytes size) const { return pretenure_threshold_ != 0_B && size >= pretenure_threshold_; }
  /// The promotion guarantee: the old generation will probably hold what survives.
  bool young_collection_is_safe() const;

  Span allocate_young(Bytes size, bool may_use_from_space);
  Span allocate_committed(Bytes size);

  bool try_young(Pause& pause);
  void collect_young_or_more(Pause& pause, Bytes pending);
  void collect_full(Pause& pause, DeadWood dead_wood, bool escalated);

  Generations& generations_;
  Young& young_;
  Old& old_;
  Bytes pretenure_threshold_;
  PaddedAverage promotion_;
  Resizer resizer_;
  /// The last full collection left objects in eden that a young one could not promote. Until the next, any
  /// space with room takes what eden refuses.
  bool nearly_full_ = false;
};

}  // namespace gclab
