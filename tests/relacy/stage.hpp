// Real heap memory and side tables for the models, of which each simulates the few words that it needs.
#pragma once

#include <gclab/collectors/hotspot/cms/mod_union.hpp>
#include <gclab/collectors/hotspot/g1/remembered_sets.hpp>

#include "model.hpp"

namespace gclab::simulation {

/// A collector that never runs. It has two old regions, and the rest count as young.
class Stage final : public Collector {
 public:
  /// First call it outside a model.
  static Stage& get() {
    static Stage* stage = nullptr;
    static const Heap kHeap = [] {
      Registry registry = builtin_collectors();
      const_cast<Registered<Collector>&>(registry.find<Collector>("g1")).make = [](HeapContext& context) {
        auto made = std::make_unique<Stage>(context);
        stage = made.get();
        return made;
      };
      return Heap{registry, "-XX:+UseG1GC -Xms8m -Xmx8m"};
    }();
    return *stage;
  }

  explicit Stage(HeapContext& context) : heap{context} {}

  HeapUsage usage() const override { return regions.usage(1); }
  Span allocate(const Allocation& /*request*/) override { return {}; }
  Span collect(Pause& /*pause*/, const Allocation& /*pending*/) override { return {}; }

  /// As G1's.
  Barrier barrier() const override {
    return {heap.memory.reserved().end, heap.memory.reserved().start, regions.cards().barrier({}).card_base,
            regions.zones()};
  }

  /// Makes it the only object of the first old region, with a simulated header, slots and card.
  Ref place_holder(Header header = kPair) {
    const Ref holder = Ref::at(old.space.bottom());
    old.space.set_top(holder.address() + header.size());
    simulate(*holder.address().as<std::uint64_t>(), header.bits());
    for (Narrow::Slot& slot : slots_of<Narrow>(holder, kPair)) simulate(slot);
    simulate(*regions.cards().card_of(holder.address()));
    return holder;
  }
  Ref young_object(std::size_t number = 0) const {
    return Ref::at(heap.memory.reserved().end - kPair.size() * (number + 1));
  }

  static constexpr Header kPair = Header::record(Kind::kRecord, 1, 8_B, 2, 16_B);

  HeapContext& heap;
  const ReferenceFormat& format = heap.memory.format();
  const LiveMap live{heap.memory};
  detail::CompactionPlan plan{heap.memory, live};
  const cms::ModUnion mod_union{heap.memory};
  const LineTable lines{heap.memory};
  const SlotLog::Bits logged{heap.memory};
  g1::Regions regions{heap};
  const g1::RememberedSets remembered_sets{heap.memory, regions};
  g1::Region& old = *regions.take_old();
  g1::Region& other_old = *regions.take_old();
};

template <class Derived, rl::thread_id_t kThreads>
struct StagedModel : Model<Derived, kThreads> {
  static constexpr rl::iteration_t kSchedules = 50'000;  ///< These models take few steps.

  Stage& stage = Stage::get();
};

template <class Tested>
rl::test_result_e check_on_stage(Weakening weakening = {}, bool expects_failure = false) {
  Stage::get();
  return check<Tested>(weakening, expects_failure);
}

}  // namespace gclab::simulation
