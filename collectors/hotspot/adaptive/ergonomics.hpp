// What a generational heap learns from its collections, and how it acts on that: the size policy, the moving
// boundary and the overhead limit, each if the flags and the collector allow. Every young and old part gets
// the same, so there are no adaptive variants of them.
#pragma once

#include <gclab/collectors/hotspot/adaptive/boundary.hpp>
#include <gclab/collectors/hotspot/adaptive/overhead_limit.hpp>
#include <gclab/collectors/hotspot/adaptive/size_policy.hpp>

namespace gclab {

class Ergonomics {
 public:
  struct Rules {
    std::optional<unsigned> average_weight{};  ///< In place of AdaptiveSizePolicyWeight.
    bool moving_boundary = false;
    bool overhead_limit = false;
  };

  Ergonomics(Generations& generations, const Rules& rules);

  /// The size policy is on, so nothing else should resize the generations.
  bool is_adaptive() const { return policy_.has_value(); }

  void note_promotion(Bytes promoted) { promotion_.add(promoted); }
  /// A prediction that errs high.
  Bytes next_promotion() const { return promotion_.padded_bytes(); }

  void before_collection(Pause& pause) const;

  // These three follow a collection's scope.

  /// Its time counts, though it decides nothing.
  void after_failed_young(Pause& pause) { count(times_.young, pause); }
  void after_young(Pause& pause);
  void after_full(Pause& pause, bool swept);

  /// Between pauses, after a concurrent cycle. Returns the capacity that the old generation should have.
  std::optional<Bytes> after_cycle(Interval initial_mark, Interval remark, SizingReport& report);

  /// Moves the boundary, if it may, so that the old generation can take an object of that size.
  void make_room_in_old(Pause& pause, Bytes size);
  /// Before out-of-memory, undoes what the size policy has taken from eden or the old generation, and tries
  /// both. Empty without that policy.
  Span allocate_at_any_cost(Pause& pause, Bytes size);
  /// What the pause hands to its pending allocation: `memory`, unless the overhead limit is exceeded.
  Span unless_over_limit(Pause& pause, const Allocation& pending, Span memory);

 private:
  /// False, and passes over the collection, if it says nothing about the heap's size.
  bool count(TimesOfKind& kind, Pause& pause) const;
  void resize_young(Pause& pause);
  Bytes decide_old(double now, SizingReport& report);
  void settle_boundary(Bytes wanted, SizingReport& report);

  Generations& generations_;
  OldSpace& old_ = generations_.old();
  YoungSpaces& young_ = generations_.young();
  const HeapSizes& sizes_ = generations_.heap().sizes;
  const AdaptiveFlags& flags_ = generations_.heap().flags.get<AdaptiveFlags>();
  DecayingAverage promotion_;
  CollectionTimes times_{flags_};
  std::optional<SizePolicy> policy_;
  std::optional<Boundary> boundary_;
  std::optional<OverheadLimit> limit_;
  Bytes survivor_ = sizes_.survivor_initial;  ///< As last decided. The two spaces reach it in turn.
};

}  // namespace gclab
