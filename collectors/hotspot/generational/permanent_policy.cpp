#include <gclab/collectors/hotspot/generational/permanent_policy.hpp>

namespace gclab {

PermanentPolicy::PermanentPolicy(Generations& generations, Rules rules)
    : generations_{generations}, rules_{rules} {
  reset_limit();
}

void PermanentPolicy::reset_limit() {
  const Bytes largest = space_.reserved().size();
  const Bytes stage = std::min(*generations_.flags().max_permanent_expansion, largest);
  limit_ = rules_.grows_in_stages ? space_.space().capacity() + stage : largest;
}

std::optional<Span> PermanentPolicy::allocate(const Allocation& request) {
  if (!request.permanent) return std::nullopt;
  if (!owns(request)) {
    const Span memory = generations_.old().allocate_expanding(request.size);
    return memory.empty() ? std::nullopt : std::optional{memory};
  }
  const bool may_expand = space_.space().capacity() < limit_ || request.collection_deferred;
  return may_expand ? space_.allocate_expanding(request.size) : space_.allocate(request.size);
}

Span PermanentPolicy::collect(Pause& pause, Bytes size, FunctionRef<void(DeadWood)> collect_full) {
  collect_full(DeadWood::kAllowed);
  if (const Span memory = space_.allocate_expanding(size); !memory.empty()) return memory;
  pause.clear_soft_references();
  pause.blame(Shortage::kPermanent);
  collect_full(DeadWood::kNone);
  return space_.allocate_expanding(size);
}

void PermanentPolicy::resize_after_full() {
  if (space_.reserved().empty()) return;
  const Bytes wanted =
      std::max(align_up(space_.used(), space_.min_step()), generations_.heap().sizes.apart.initial);
  if (const Bytes capacity = space_.space().capacity(); rules_.shrinks && capacity > wanted)
    space_.shrink(capacity - wanted);
  reset_limit();
}

}  // namespace gclab
