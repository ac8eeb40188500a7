#include "g1_collector.hpp"

#include "background_thread.hpp"
#include "evacuation.hpp"
#include "full_collection.hpp"
#include "heap_sizer.hpp"

namespace gclab::g1 {
namespace {

class G1Collector final : public Collector {
 public:
  G1Collector(HeapContext& heap, Hooks hooks) : hooks_{std::move(hooks)}, parts_{heap} {
    for (unsigned node = 0; node < regions_.nodes().count(); ++node)
      edens_.emplace_back(regions_, [this, node] { return take_eden_region(node); });
  }

  Barrier barrier() const override {
    Barrier barrier = parts_.barrier();
    if (hooks_.pre_barrier) barrier.snapshot_log = cycle_.log();
    if (!hooks_.post_barrier) barrier.holders_end = {};
    return barrier;
  }

  HeapUsage usage() const override {
    HeapUsage usage = regions_.usage(policy_.eden_target());
    usage.regions->survivor_limit = policy_.survivor_limit();
    usage.regions->remembered_sets = RememberedSets::size_for(usage.young_capacity() + usage.old_capacity());
    return usage;
  }
  std::optional<HeapUsage> sample_usage() const override { return usage(); }

  std::vector<Span> regions_in_use() const override {
    std::vector<Span> runs;
    for (const Region* region : regions_.select([](const Region& one) { return !one.space.empty(); }))
      runs.push_back(region->space.used_span());
    return runs;
  }

  /// By the regions' roles, and not by the zones that the barrier trusts.
  bool accounts_for(Address slot, Ref target) const override {
    const Span heap = parts_.heap.memory.reserved();
    if (!heap.contains(target.address())) return true;
    const Region& from = heap.contains(slot) ? regions_.at(slot) : regions_.archive();
    const Region& to = regions_.at(target.address());
    if (from.is_young() || &from == &to) return true;
    const bool is_being_rebuilt =
        to.role == Role::kOld ? cycle_.stage() == Stage::kRebuild : to.awaits_rebuild;
    const bool is_due =
        to.is_young() || (!is_being_rebuilt && regions_.zones().is(target.address(), Zones::kRemembered));
    return !is_due || parts_.remembered_sets.holds(slot, target);
  }

  ConcurrentWork* concurrent_work() override { return &background_; }

  Span allocate(const Allocation& request) override {
    if (regions_.is_humongous(request.size)) {
      if (request.is_tlab()) return {};
      const std::size_t needed = regions_.needed_for(request.size);
      const bool must_pause =
          !request.collection_deferred && (wants_cycle(needed) || !policy_.can_spare(needed));
      return must_pause ? Span{} : allocate_humongous(request.size);
    }
    const Bytes preferred = std::min(request.tlab_size, regions_.region_size() / 2);
    const Span memory = edens_[regions_.nodes().here()].claim(request.size, preferred);
    return memory.empty() && request.collection_deferred && !request.is_tlab()
               ? allocate_anywhere(request.size)
               : memory;
  }

  Span collect(Pause& pause, const Allocation& pending) override {
    if (pause.wanted() == CollectionKind::kFull) {
      collect_for_request(pause);
      return {};
    }
    collect_for_allocation(pause, pending.size);
    if (pending.size == 0_B) return {};
    if (const Span memory = allocate_anywhere(pending.size); !memory.empty()) return memory;
    collect_full(pause, /*escalated=*/true);
    if (const Span memory = allocate_anywhere(pending.size); !memory.empty()) return memory;
    pause.clear_soft_references();
    collect_full(pause, /*escalated=*/false);
    return allocate_anywhere(pending.size);
  }

 private:
  Region* take_eden_region(unsigned node) {
    std::size_t taken = 0;
    Region* const region = regions_.take_young(Role::kEden, node, [&](const Regions::Census& census) {
      taken = census.of(Role::kEden) + 1;
      return policy_.allows_more_eden(census);
    });
    // When eden is half full, and again when an eighth is left.
    const std::size_t target = policy_.eden_target();
    if (region != nullptr && *parts_.flags.refines && !parts_.candidates.waiting().empty() &&
        (taken == target / 2 || taken == target - target / 8)) {
      background_.ask_to_refine();
    }
    return region;
  }

  Span allocate_humongous(Bytes size) {
    const Region* const region = regions_.take_humongous(size);
    if (region == nullptr) return {};
    if (*parts_.flags.eager_reclaim) regions_.zones().change(region->zones(), Zones::kRemembered);
    return region->space.used_span();
  }

  /// Whatever the policy's target.
  Span allocate_anywhere(Bytes size) {
    if (regions_.is_humongous(size)) return allocate_humongous(size);
    if (const Span memory = edens_[regions_.nodes().here()].claim(size, size); !memory.empty()) return memory;
    return overflow_.claim(size, size);
  }

  /// With so many humongous regions more.
  bool wants_cycle(std::size_t more = 0) const {
    return cycle_.stage() == Stage::kIdle && parts_.candidates.waiting().empty() &&
           policy_.is_over_threshold(more);
  }

  void collect_for_request(Pause& pause) {
    if (pause.cause() != Cause::kExplicit ||
        !*pause.heap().flags.get<ConcurrentFlags>().explicit_is_concurrent)
      return collect_full(pause, /*escalated=*/false);
    // One that is under way would keep what has died since its snapshot.
    cycle_.abandon();
    background_.requests().request();
    collect_young(pause, pause.cause(), "request");
  }

  void collect_for_allocation(Pause& pause, Bytes size) {
    if (regions_.is_humongous(size)) {
      return collect_young(pause, hotspot::kHumongousAllocation,
                           wants_cycle(regions_.needed_for(size)) ? "humongous_allocation" : nullptr);
    }
    collect_young(pause,
                  pause.cause() == Cause::kAllocationFailure ? hotspot::kEvacuationPause : pause.cause(),
                  cycle_is_due_ ? "occupancy" : nullptr);
  }

  /// `trigger` is why it starts a cycle, or null.
  void collect_young(Pause& pause, Cause cause, const char* trigger) {
    CollectionSet set;
    Evacuated evacuated;
    {
      CollectionScope collection{pause, policy_.next_is_mixed() ? hotspot::kMixed : CollectionKind::kYoung,
                                 cause};
      parts_.workers.begin(collection);
      cycle_.finish_root_regions(pause);
      set = policy_.choose();
      evacuated = evacuate(parts_, collection, set);
      cycle_.forget_free_regions();
      if (trigger != nullptr) cycle_.start(pause);
      collection.event().trigger = trigger;
      parts_.workers.end(collection);
    }
    policy_.learn(set, evacuated, pause);
    sizer_.after_evacuation(pause.last_interval());
    start_eden_afresh(pause);
    pause.last_collection().collection_set->prepares_mixed = set.old.empty() && policy_.next_is_mixed();
    if (trigger == nullptr) return;
    background_.requests().note_begun();
    background_.requests().wake();
  }

  void collect_full(Pause& pause, bool escalated) {
    {
      CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
      collection.event().escalated = escalated;
      collection.event().interrupted_cycle = cycle_.stage() != Stage::kIdle;
      cycle_.abandon();
      compact(parts_, collection);
    }
    sizer_.after_full();
    start_eden_afresh(pause);
    background_.requests().note_finished();
  }

  void start_eden_afresh(Pause& pause) {
    for (RegionFiller& eden : edens_) eden.go_on_in(nullptr);
    overflow_.go_on_in(nullptr);
    policy_.plan(/*mixed=*/cycle_.stage() == Stage::kIdle);
    cycle_is_due_ = wants_cycle();
    pause.report_resize();
  }

  const Hooks hooks_;
  Parts parts_;
  Regions& regions_ = parts_.regions;
  Policy& policy_ = parts_.policy;
  HeapSizer sizer_{parts_.heap, regions_};
  Cycle cycle_{parts_};
  bool cycle_is_due_ = false;       ///< As the last pause found.
  std::deque<RegionFiller> edens_;  ///< By node.
  /// Eden beyond its target.
  RegionFiller overflow_{regions_, [this] {
                           return regions_.take_young(Role::kEden, regions_.nodes().here(),
                                                      [](const Regions::Census&) { return true; });
                         }};
  BackgroundThread background_{parts_, cycle_, hooks_};
};

}  // namespace

std::unique_ptr<Collector> make_collector(HeapContext& heap, Hooks hooks) {
  return std::make_unique<G1Collector>(heap, std::move(hooks));
}

void add_to(Registry& registry, const std::string& name) {
  registry.add_flags<G1Flags>(name);
  registry.add_factory<Collector>(
      name, "All workers copy regions, the most garbage first; marking runs beside the mutators",
      [](HeapContext& heap) { return make_collector(heap); },
      {.log_style = {.title = "G1", .layout = LogLayout::kRegions},
       .maps_archives = true,
       .size = size_heap,
       .heeds = {"NewSize", "MaxNewSize", "NewRatio", "SurvivorRatio", "MaxTenuringThreshold",
                 "TargetSurvivorRatio", "MinHeapFreeRatio", "MaxHeapFreeRatio", "MaxGCPauseMillis",
                 "GCTimeRatio", "YoungPLABSize", "OldPLABSize", "ResizePLAB", "ConcGCThreads",
                 "Concurrent cycles", "G1EvacuationFailureALot", "G1EvacuationFailureALotCount",
                 "G1EvacuationFailureALotInterval"},
       .ignores = {"PromotionFailureALot", "PromotionFailureALotCount", "PromotionFailureALotInterval",
                   "UseAdaptiveNUMAChunkSizing", "NUMAChunkResizeWeight"},
       .young = "G1",
       .old = "G1"});
}

}  // namespace gclab::g1
