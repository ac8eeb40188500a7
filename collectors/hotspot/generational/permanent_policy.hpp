// When the permanent generation grows, shrinks and is collected. A request that it cannot serve climbs:
//
//   1. Expand it, in steps of MinPermHeapExpansion, up to its limit.
//   2. A full collection. Expand it as far as it goes.
//   3. A full collection that clears soft references, and the same again.
//
// A heap without one puts permanent objects in the old generation, and leaves the rest to the usual ladder.
#pragma once

#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab {

class PermanentPolicy {
 public:
  /// What depends on the collector. The defaults are Tenured's.
  struct Rules {
    /// Between two full collections it grows by MaxPermHeapExpansion at most.
    bool grows_in_stages = true;
    bool shrinks = true;
  };

  PermanentPolicy(Generations& generations, Rules rules);

  /// The request is for the permanent generation, and there is one.
  bool owns(const Allocation& request) const { return request.permanent && !space_.reserved().empty(); }

  /// As Collector::allocate(), or null for a request that is left to the usual ladder. Any thread.
  std::optional<Span> allocate(const Allocation& request);
  /// For a request that it owns. `collect_full` is told whether this is the last try.
  Span collect(Pause& pause, Bytes size, FunctionRef<void(DeadWood)> collect_full);
  void resize_after_full();

 private:
  void reset_limit();

  Generations& generations_;
  OldSpace& space_ = generations_.permanent();
  Rules rules_;
  Bytes limit_;  ///< Once the capacity has reached it, a collection comes before the next expansion.
};

}  // namespace gclab
