// When DefNew and ParNew collect, over Tenured or CMS. A request that cannot be served climbs these steps:
//
//   1. Try eden; or the old generation, if the request is pretenured or bigger than eden.
//   2. A young collection if it is safe, and a full one if that was not enough.
//   3. Try eden and the old generation, and then expand it.
//   4. A full collection that clears soft references and leaves nothing dead. Try both, without expanding.
#pragma once

#include <gclab/collectors/hotspot/adaptive/ergonomics.hpp>
#include <gclab/collectors/hotspot/generational/permanent_policy.hpp>
#include <gclab/collectors/hotspot/serial/resizer.hpp>

namespace gclab {

class GCLAB_API SerialPolicy {
 public:
  /// What depends on the old generation. The defaults are Tenured's.
  struct Rules {
    std::optional<unsigned> average_weight;  ///< In place of AdaptiveSizePolicyWeight.
    /// A full collection also follows a young one that expanded the old generation, or all but filled it.
    bool collects_when_tight = true;
    /// The old generation grows to its maximum after a young collection that was skipped or failed.
    bool grows_fully_after_failure = false;
    bool limits_overhead = false;
    PermanentPolicy::Rules permanent{};
  };

  SerialPolicy(Generations& generations, Young& young, Old& old)
      : SerialPolicy{generations, young, old, Rules{}} {}
  SerialPolicy(Generations& generations, Young& young, Old& old, const Rules& rules);

  Span allocate(const Allocation& request);
  Span collect(Pause& pause, const Allocation& pending);
  /// A young collection that no allocation called for, and that so says nothing about promotion. A full one
  /// follows only if it fails.
  void collect_young_if_safe(Pause& pause);

  /// The last young collection was skipped or failed and nothing has made up for it, or the next is unsafe.
  bool young_collection_will_fail() const {
    return young_failed_ || nearly_full_ || !young_collection_is_safe();
  }
  /// Between pauses: by how much the old generation should grow, now that a concurrent cycle has swept it.
  Bytes growth_after_cycle(Interval initial_mark, Interval remark, SizingReport& report);

 private:
  bool is_pretenured(Bytes size) const { return pretenure_threshold_ != 0_B && size >= pretenure_threshold_; }
  /// The promotion guarantee: the old generation will probably hold what survives.
  bool young_collection_is_safe() const;

  Span allocate_young(Bytes size, bool may_use_from_space);
  Span allocate_committed(Bytes size);

  Span climb(Pause& pause, const Allocation& pending);
  bool run_young(Pause& pause);
  bool try_young(Pause& pause);
  void collect_young_or_more(Pause& pause, Bytes pending);
  void collect_full(Pause& pause, Cause cause, DeadWood dead_wood, bool escalated);

  Generations& generations_;
  Young& young_;
  Old& old_;
  Rules rules_;
  Bytes pretenure_threshold_;
  Resizer resizer_;
  Ergonomics ergonomics_;
  PermanentPolicy permanent_;
  /// The last full collection left objects in eden that a young one could not promote. Until the next, any
  /// space with room takes what eden refuses.
  bool nearly_full_ = false;
  bool young_failed_ = false;  ///< Or was skipped, in this pause; until the full collection that follows.
};

}  // namespace gclab
