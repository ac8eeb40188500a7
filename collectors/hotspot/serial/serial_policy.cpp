#include <gclab/collectors/hotspot/serial/serial_policy.hpp>

namespace gclab {
namespace {

/// With less than this free after a young collection, Tenured is collected too.
constexpr Bytes kOldAsGoodAsFull = 10'000_B;

}  // namespace

SerialPolicy::SerialPolicy(Generations& generations, Young& young, Old& old, const Rules& rules)
    : generations_{generations},
      young_{young},
      old_{old},
      rules_{rules},
      pretenure_threshold_{*generations.flags().pretenure_size_threshold},
      resizer_{generations},
      ergonomics_{generations,
                  {.average_weight = rules.average_weight, .overhead_limit = rules.limits_overhead}},
      permanent_{generations, rules.permanent} {}

Span SerialPolicy::allocate(const Allocation& request) {
  if (const std::optional<Span> memory = permanent_.allocate(request)) return *memory;
  Eden& eden = generations_.young().eden();
  if (request.is_tlab()) return eden.claim(request.size, request.tlab_size);

  const bool any_room_will_do = nearly_full_ || request.collection_deferred;
  if (const Span memory = allocate_young(request.size, any_room_will_do); !memory.empty()) return memory;
  if (request.collection_deferred) {
    const Span memory = is_pretenured(request.size) ? Span{} : eden.claim_anywhere(request.size);
    return memory.empty() ? generations_.old().allocate_expanding(request.size) : memory;
  }
  if (nearly_full_ || is_pretenured(request.size) || request.size > eden.capacity()) {
    return generations_.old().allocate(request.size);
  }
  return {};
}

Span SerialPolicy::allocate_young(Bytes size, bool may_use_from_space) {
  if (is_pretenured(size)) return {};
  const Span memory = generations_.young().eden().claim(size);
  return memory.empty() && may_use_from_space ? generations_.young().from().claim(size) : memory;
}

Span SerialPolicy::allocate_committed(Bytes size) {
  const Span memory = allocate_young(size, nearly_full_);
  return memory.empty() ? generations_.old().allocate(size) : memory;
}

Span SerialPolicy::collect(Pause& pause, const Allocation& pending) {
  const auto collect_all = [&](DeadWood dead_wood) {
    resizer_.note_pause_start();
    collect_full(pause, dead_wood == DeadWood::kNone ? hotspot::kLastDitch : pause.cause(), dead_wood,
                 /*escalated=*/false);
  };
  return ergonomics_.unless_over_limit(pause, pending,
                                       permanent_.owns(pending)
                                           ? permanent_.collect(pause, pending.size, collect_all)
                                           : climb(pause, pending));
}

Span SerialPolicy::climb(Pause& pause, const Allocation& pending) {
  resizer_.note_pause_start();
  if (pause.wanted() == CollectionKind::kFull || nearly_full_) {
    collect_full(pause, pause.cause(), DeadWood::kAllowed, /*escalated=*/false);
  } else {
    collect_young_or_more(pause, pending.size);
  }
  if (pending.size == 0_B) return {};
  if (const Span memory = allocate_committed(pending.size); !memory.empty()) return memory;
  if (const Span memory = generations_.old().allocate_expanding(pending.size); !memory.empty()) return memory;

  resizer_.note_pause_start();
  pause.clear_soft_references();
  collect_full(pause, pause.cause(), DeadWood::kNone, /*escalated=*/false);
  // As in HotSpot, nothing expands the old generation again, even if the free ratios have just shrunk it.
  const Span memory = allocate_committed(pending.size);
  return memory.empty() ? ergonomics_.allocate_at_any_cost(pause, pending.size) : memory;
}

bool SerialPolicy::young_collection_is_safe() const {
  const OldSpace& old = generations_.old();
  YoungSpaces& young = generations_.young();
  return young.to().empty() &&
         old.reserved().size() - old.used() >= std::min(ergonomics_.next_promotion(), young.used());
}

void SerialPolicy::collect_young_if_safe(Pause& pause) {
  if (!young_collection_is_safe()) return;
  resizer_.note_pause_start();
  if (!run_young(pause)) return collect_full(pause, pause.cause(), DeadWood::kAllowed, /*escalated=*/true);
  ergonomics_.after_young(pause);
}

bool SerialPolicy::run_young(Pause& pause) {
  ergonomics_.before_collection(pause);
  CollectionScope collection{pause, CollectionKind::kYoung, pause.cause()};
  young_failed_ = !young_.collect(collection);
  if (young_failed_) return false;
  nearly_full_ = false;
  resizer_.note_young_collection();
  return true;
}

bool SerialPolicy::try_young(Pause& pause) {
  if (!young_collection_is_safe()) {
    CollectionScope{pause, CollectionKind::kYoung, pause.cause()}.event().skipped = true;
    ergonomics_.note_promotion(0_B);  // So the average decays, and young collections become safe again.
    young_failed_ = true;
    ergonomics_.after_failed_young(pause);
    return false;
  }

  const bool succeeded = run_young(pause);
  ergonomics_.note_promotion(generations_.promoted());
  succeeded ? ergonomics_.after_young(pause) : ergonomics_.after_failed_young(pause);
  return succeeded;
}

void SerialPolicy::collect_young_or_more(Pause& pause, Bytes pending) {
  const auto old_is_tight = [this] {
    return resizer_.growth_in_pause() != 0_B || generations_.old().space().free() < kOldAsGoodAsFull;
  };
  const bool enough = !is_pretenured(pending) && try_young(pause) &&
                      generations_.young().eden().free() >= pending &&
                      !(rules_.collects_when_tight && old_is_tight());
  if (!enough) {
    collect_full(pause, pause.cause(), DeadWood::kAllowed, /*escalated=*/true);
  } else if (!ergonomics_.is_adaptive() && resizer_.resize_after_young()) {
    pause.report_resize();
  }
}

void SerialPolicy::collect_full(Pause& pause, Cause cause, DeadWood dead_wood, bool escalated) {
  // Only an allocation in the permanent generation asks for a full collection.
  if (cause == Cause::kAllocationFailure && pause.wanted() == CollectionKind::kFull)
    cause = hotspot::kPermanentFull;
  ergonomics_.before_collection(pause);
  const std::uint64_t compactions = generations_.compactions();
  {
    CollectionScope collection{pause, CollectionKind::kFull, cause};
    collection.event().escalated = escalated;
    old_.collect(collection, dead_wood);
  }
  const bool swept = generations_.compactions() == compactions;
  const bool young_failed = std::exchange(young_failed_, false);
  const OldResize usual = swept ? OldResize::kOnlyUp : OldResize::kEitherWay;
  if (!ergonomics_.is_adaptive())
    resizer_.resize_after_full(young_failed && rules_.grows_fully_after_failure ? OldResize::kToMaximum
                                                                                : usual);
  ergonomics_.after_full(pause, swept);
  permanent_.resize_after_full();
  pause.report_resize();
  // Safety counts bytes. After a sweep they may still lie in holes too small for what failed to be promoted.
  nearly_full_ =
      !generations_.young().eden().empty() && (!young_collection_is_safe() || (young_failed && swept));
}

Bytes SerialPolicy::growth_after_cycle(Interval initial_mark, Interval remark, SizingReport& report) {
  const std::optional<Bytes> wanted = ergonomics_.after_cycle(initial_mark, remark, report);
  if (!wanted) return resizer_.shortfall();
  const Bytes capacity = generations_.old().space().capacity();
  return std::max(*wanted, capacity) - capacity;
}

}  // namespace gclab
