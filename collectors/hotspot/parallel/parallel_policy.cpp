#include <gclab/collectors/hotspot/parallel/parallel_policy.hpp>

namespace gclab {

Span ParallelPolicy::allocate(const Allocation& request) {
  if (const std::optional<Span> memory = permanent_.allocate(request)) return *memory;
  Eden& eden = generations_.young().eden();
  const Span memory = request.collection_deferred ? eden.claim_anywhere(request.size)
                                                  : eden.claim(request.size, request.tlab_size);
  if (!memory.empty() || request.is_tlab()) return memory;

  const std::scoped_lock lock{allocating_in_old_};
  if (!is_large(request.size) && !request.collection_deferred) {
    if (overflow_allocations_left_ == 0) return {};
    --overflow_allocations_left_;
  }
  return allocate_in_old(request.size);
}

Span ParallelPolicy::allocate_in_old(Bytes size) {
  const Span memory = generations_.old().allocate_expanding(size);
  // JDK 8 takes this sample in words and later reads it as bytes.
  if (!memory.empty()) direct_allocation_.add(Bytes{size / kWord});
  return memory;
}

Span ParallelPolicy::collect(Pause& pause, const Allocation& pending) {
  const auto collect_all = [&](DeadWood dead_wood) { collect_young_and_full(pause, dead_wood); };
  if (permanent_.owns(pending))
    return ergonomics_.unless_over_limit(pause, pending,
                                         permanent_.collect(pause, pending.size, collect_all));
  if (pause.wanted() != CollectionKind::kFull)
    return ergonomics_.unless_over_limit(pause, pending, climb(pause, pending));
  collect_all(DeadWood::kAllowed);
  return {};
}

Span ParallelPolicy::climb(Pause& pause, const Allocation& pending) {
  const bool ran_full = collect_young_or_more(pause);
  if (pending.size == 0_B) return {};
  Eden& eden = generations_.young().eden();
  if (eden.free() < pending.size && !ran_full) collect_young_and_full(pause, DeadWood::kAllowed);
  if (eden.free() >= pending.size) {
    overflow_allocations_left_ = 0;
    return eden.claim(pending.size);
  }

  if (overflow_allocations_left_ == 0 && !is_large(pending.size))
    overflow_allocations_left_ = kOverflowAllocations;
  ergonomics_.make_room_in_old(pause, pending.size);
  if (const Span memory = allocate_in_old(pending.size); !memory.empty()) return memory;

  pause.clear_soft_references();
  collect_young_and_full(pause, DeadWood::kNone);
  if (eden.free() >= pending.size) return eden.claim(pending.size);
  ergonomics_.make_room_in_old(pause, pending.size);
  const Span memory = allocate_in_old(pending.size);
  return memory.empty() ? ergonomics_.allocate_at_any_cost(pause, pending.size) : memory;
}

bool ParallelPolicy::run_young(Pause& pause) {
  ergonomics_.before_collection(pause);
  CollectionScope collection{pause, CollectionKind::kYoung, pause.cause()};
  return young_.collect(collection);
}

bool ParallelPolicy::try_young(Pause& pause) {
  YoungSpaces& young = generations_.young();
  const Space& old = generations_.old().space();
  if (!young.to().empty() || std::min(ergonomics_.next_promotion(), young.used()) >= old.free()) return false;

  if (!run_young(pause)) {
    ergonomics_.after_failed_young(pause);
    return false;
  }
  ergonomics_.note_promotion(generations_.promoted() + direct_allocation_.padded_bytes());
  ergonomics_.after_young(pause);
  return true;
}

bool ParallelPolicy::collect_young_or_more(Pause& pause) {
  if (try_young(pause) && ergonomics_.next_promotion() <= generations_.old().space().free()) return false;
  collect_full(pause, hotspot::kErgonomics, DeadWood::kAllowed);
  return true;
}

void ParallelPolicy::collect_young_and_full(Pause& pause, DeadWood dead_wood) {
  if (*generations_.flags().scavenge_before_full_gc) try_young(pause);
  collect_full(pause, pause.cause(), dead_wood);
}

void ParallelPolicy::collect_full(Pause& pause, Cause cause, DeadWood dead_wood) {
  ergonomics_.before_collection(pause);
  const std::uint64_t compactions = generations_.compactions();
  {
    CollectionScope collection{pause, CollectionKind::kFull, cause};
    old_.collect(collection, dead_wood);
  }
  ergonomics_.after_full(pause,
                         /*swept=*/generations_.compactions() == compactions);
  permanent_.resize_after_full();
  pause.report_resize();
}

}  // namespace gclab
