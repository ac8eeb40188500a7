#include <gclab/collectors/parallel/parallel_policy.hpp>
#include <gclab/collectors/sizing/sizing_flags.hpp>

namespace gclab {

ParallelPolicy::ParallelPolicy(Generations& generations, Young& young, Old& old)
    : generations_{generations},
      young_{young},
      old_{old},
      promotion_{*generations.flags().average_weight, *generations.flags().promoted_padding},
      direct_allocation_{promotion_} {}

Span ParallelPolicy::allocate(const Allocation& request) {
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
  if (pause.wanted() == CollectionKind::kFull) {
    collect_young_and_full(pause, DeadWood::kAllowed);
    return {};
  }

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
  if (const Span memory = allocate_in_old(pending.size); !memory.empty()) return memory;

  pause.clear_soft_references();
  collect_young_and_full(pause, DeadWood::kNone);
  return eden.free() >= pending.size ? eden.claim(pending.size) : allocate_in_old(pending.size);
}

bool ParallelPolicy::try_young(Pause& pause, Cause cause) {
  YoungSpaces& young = generations_.young();
  const Space& old = generations_.old().space();
  if (!young.to().empty() || std::min(promotion_.padded(), young.used()) >= old.free()) return false;

  CollectionScope collection{pause, CollectionKind::kYoung, cause};
  if (!young_.collect(collection)) return false;
  promotion_.add(generations_.promoted() + direct_allocation_.padded());
  return true;
}

bool ParallelPolicy::collect_young_or_more(Pause& pause) {
  if (try_young(pause, pause.cause()) && promotion_.padded() <= generations_.old().space().free())
    return false;
  collect_full(pause, Cause::kErgonomics, DeadWood::kAllowed);
  return true;
}

void ParallelPolicy::collect_young_and_full(Pause& pause, DeadWood dead_wood) {
  if (*generations_.flags().scavenge_before_full_gc) try_young(pause, pause.cause());
  collect_full(pause, pause.cause(), dead_wood);
}

void ParallelPolicy::collect_full(Pause& pause, Cause cause, DeadWood dead_wood) {
  {
    CollectionScope collection{pause, CollectionKind::kFull, cause};
    old_.collect(collection, dead_wood);
  }
  // The tests above count committed bytes. So unless something grows a full old generation, every later
  // collection is a full one, as it is in HotSpot without its adaptive policy.
  if (cause == Cause::kExplicit || !*generations_.heap().flags.get<SizingFlags>().use_adaptive_size_policy)
    return;
  const Space& old = generations_.old().space();
  const Bytes wanted = (old.used() + generations_.young().used()) * 2 + promotion_.padded();
  if (wanted > old.capacity()) generations_.old().expand(wanted - old.capacity());
  pause.report_resize();
}

}  // namespace gclab
