#include <algorithm>

#include <gclab/collectors/hotspot/generational/generations.hpp>

namespace gclab {

Generations::Generations(HeapContext& heap)
    : heap_{heap},
      mark_compact_{heap.memory},
      old_{heap, *flags().min_heap_delta},
      permanent_{old_, hotspot::kPermanent, *flags().min_permanent_expansion},
      young_{heap},
      workers_{heap} {
  old_.commit_initial(heap.sizes.old.initial);
  if (old_.permanent() != nullptr) permanent_.commit_initial(heap.sizes.apart.initial);
}

HeapUsage Generations::usage() const {
  HeapUsage usage;
  young_.describe(usage);
  usage.spaces.push_back(old_.usage());
  if (old_.permanent() != nullptr) usage.spaces.push_back(permanent_.usage());
  return usage;
}

Evacuated Generations::scavenge(CollectionScope& collection, const Scavenge& settings) {
  // Evacuation first pads the old generation to a card. That is no promotion: the padded average tells a
  // sample of zero from a small one.
  const Bytes before = old_.used() + (align_up(old_.space().top(), kCardSize) - old_.space().top());
  negotiable_ = settings.threshold_is_negotiable;
  threshold_ = negotiable_ && proposed_threshold_ ? *proposed_threshold_ : settings.tenuring_threshold;
  const Evacuated result = evacuate(collection, workers_,
                                    {.condemned = young_.reserved(),
                                     .survivors = young_.to(),
                                     .survivor_buffer = settings.survivor_buffer,
                                     .survivor_source = survivor_source_,
                                     .old = &old_,
                                     .promotion_buffer = settings.promotion_buffer,
                                     .tenuring_threshold = threshold_,
                                     .cards_per_task = settings.cards_per_task,
                                     .staff = settings.staff,
                                     .resizes_buffers = *flags().resize_plab});
  promoted_ = std::max(old_.used(), before) - before;
  overflowed_ = result.overflowed;
  if (result.failed) {
    repair_after_failure(young_.eden().space());
    repair_after_failure(young_.from());
  } else {
    young_.eden().space_to_refill().clear();
    young_.from().clear();
    young_.swap_survivors();
  }
  return result;
}

void Generations::compact(CollectionScope& collection, Staff staff, Overflow overflow,
                          FunctionRef<std::size_t(const Liveness&)> dense_prefix) {
  ++compactions_;
  const auto young = young_.in_compaction_order();
  const std::array before{young[0]->used_span(), young[1]->used_span(), young[2]->used_span()};
  mark_compact_.collect(collection, workers_, {old_, young, staff, dense_prefix, overflow});

  left_young_.clear();
  if (std::ranges::all_of(young, &Space::empty)) return;
  std::vector<Address> cuts;
  for (const Span used : before) mark_compact_.list_destinations(used, cuts);
  for (const Space* space : young) {
    Span rest = space->used_span();
    for (const Address cut : cuts) {
      if (rest.contains(cut) && cut != rest.start)
        left_young_.push_back({std::exchange(rest.start, cut), cut});
    }
    if (!rest.empty()) left_young_.push_back(rest);
  }
}

}  // namespace gclab
