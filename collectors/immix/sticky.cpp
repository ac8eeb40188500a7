// Sticky Immix. A line that a collection leaves in use stays so until the next full one, and its objects are
// old. So a young collection need only trace the objects on the other lines.
//
// Invariant: each slot of an old object that refers to a young one is in the log.
#include "immix.hpp"

namespace gclab::immix {
namespace {

struct StickyFlags : FlagGroup {
  StickyFlags() : FlagGroup{"Sticky Immix"} {}

  Flag<unsigned> min_free{this, "StickyImmixFreePercent", 25, between(0, 100),
                          "A young collection that leaves less of the heap free is followed by a full one"};
};

class StickyImmix final : public WholeHeap {
 public:
  explicit StickyImmix(HeapContext& context) : WholeHeap{context, /*has_nursery=*/true} {
    allow(nursery_.survival());
  }

  Barrier barrier() const override {
    return {.stores = nursery_.log().filter(heap_.lines(), /*only_young=*/true)};
  }
  std::unique_ptr<MutatorPart> attach() override {
    return std::make_unique<Nursery::Logger>(nursery_, overflowed_);
  }

  bool accounts_for(Address slot, Ref target) const override {
    return heap_.lines().is_old(target) || !heap_.is_in_old_object(slot) || nursery_.log().contains(slot);
  }

 private:
  bool collect_young(Pause& pause, Bytes /*pending*/) override {
    {
      CollectionScope collection{pause, CollectionKind::kYoung, pause.cause()};
      evacuate_young(collection);
    }
    // Now and not in the next pause, so that all the free room is there to defragment into.
    const LineHeap::Census census = heap_.census();
    if (census.available() < std::min(census.capacity * *flags_.min_free / 100, left_by_full_ / 2))
      collect_full(pause, Claimant::kCollector);
    allow(nursery_.survival());
    return true;
  }

  void collect_full(Pause& pause, Claimant claimant) override {
    collect_whole_heap(pause, claimant, [&](CollectionScope& collection) {
      collection.event().escalated = pause.wanted() != CollectionKind::kFull;
      // Or else a young collection has just run.
      if (pause.wanted() == CollectionKind::kFull)
        without_counting_objects(collection, [&] { evacuate_young(collection); });
    });
    nursery_.log().shrink_to(0_B);
    left_by_full_ = heap_.census().available();
    allow(nursery_.survival());
    pause.report_resize();
  }

  void evacuate_young(CollectionScope& collection) {
    CopyRoom room{heap_, workers_, Claimant::kCollector, survivors()};
    nursery_.collect(collection, workers_, LinePolicy<Line::kYoung>{room}, [](auto&&...) {});
  }

  const StickyFlags& flags_ = context_.flags.get<StickyFlags>();
  Nursery nursery_{context_, heap_};
  /// Until half of that is gone, another full collection would not be worth its cost.
  Bytes left_by_full_{SIZE_MAX};
};

}  // namespace

void add_sticky_to(Registry& registry, const std::string& name) {
  registry.add_flags<LineFlags>(name);
  registry.add_flags<StickyFlags>(name);
  registry.add<StickyImmix>(name, "Immix with generations: what survives once is old, wherever it lies",
                            sizing::line_heap_traits("Sticky Immix", /*has_nursery=*/true));
}

}  // namespace gclab::immix
