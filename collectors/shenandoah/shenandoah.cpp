// Shenandoah as a Collector, and the pauses that mutators ask for.
#include "shenandoah.hpp"

#include "background_thread.hpp"
#include "barriers.hpp"
#include "full_collection.hpp"

namespace gclab::shenandoah {
namespace {

constexpr CollectionKind kDegenerated{.name = "degenerated", .is_young = true};
constexpr CollectionKind kRequest{"request"};

class Shenandoah final : public Collector {
 public:
  Shenandoah(HeapContext& heap, const Hooks& hooks)
      : parts_{heap}, workers_{heap}, background_{parts_, cycle_, hooks} {}

  Barrier barrier() const override { return cycle_.barrier(); }
  std::unique_ptr<MutatorPart> attach() override { return std::make_unique<Barriers>(parts_); }
  ConcurrentWork* concurrent_work() override { return &background_; }

  HeapUsage usage() const override { return parts_.regions.usage(parts_.eden.unclaimed()); }
  std::optional<HeapUsage> sample_usage() const override { return usage(); }
  bool holds(Ref object) const override { return parts_.regions.holds(object); }
  bool accounts_for(Address slot, Ref target) const override { return cycle_.accounts_for(slot, target); }

  Span allocate(const Allocation& request) override {
    return parts_.eden.claim(Purpose::kLastResort, request.size, request.size);
  }

  Span collect(Pause& pause, const Allocation& pending) override {
    if (pause.wanted() == CollectionKind::kFull) {
      collect_explicitly(pause);
    } else if (pause.cause() == Cause::kGcLocker && cycle_.pause_to_end_stage() == kInitEvacuation) {
      // The background thread was waiting for the critical sections, and goes on by itself.
      const CollectionScope collection{pause, kRequest, pause.cause()};
    } else {
      finish_cycle(pause);
      if (pending.size == 0_B) run_cycle(pause);
    }
    return pending.size == 0_B ? Span{} : serve(pause, pending);
  }

 private:
  void collect_explicitly(Pause& pause) {
    if (pause.cause() != Cause::kExplicit ||
        !*parts_.heap.flags.get<ConcurrentFlags>().explicit_is_concurrent)
      return collect_full(pause);
    const CollectionScope collection{pause, kRequest, pause.cause()};
    parts_.pacing.requests().request();
  }

  Span serve(Pause& pause, const Allocation& pending) {
    // The reserve is for when all else has failed.
    const auto claim = [&] { return parts_.eden.claim(pending.size, pending.size); };
    if (const Span memory = claim(); !memory.empty()) return memory;
    run_cycle(pause);
    if (const Span memory = claim(); !memory.empty()) return memory;
    collect_full(pause);
    if (const Span memory = allocate(pending); !memory.empty()) return memory;
    pause.clear_soft_references();
    collect_full(pause);
    return allocate(pending);
  }

  void finish_cycle(Pause& pause) {
    if (cycle_.stage() == Stage::kIdle) return;
    CollectionScope collection{pause, kDegenerated, pause.cause()};
    collection.event().interrupted_cycle = true;
    finish(collection);
  }

  void run_cycle(Pause& pause) {
    CollectionScope collection{
        pause, pause.cause() == Cause::kAllocationFailure ? kDegenerated : CollectionKind::kYoung,
        pause.cause()};
    cycle_.start();
    finish(collection);
    parts_.pacing.requests().wake();
  }

  void finish(CollectionScope& collection) {
    Barriers roots{parts_};
    workers_.begin(collection);
    cycle_.finish({workers_, collection.pause(), roots});
    workers_.end(collection);
  }

  void collect_full(Pause& pause) {
    finish_cycle(pause);
    {
      CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
      collection.event().escalated = pause.wanted() != CollectionKind::kFull;
      cycle_.abandon_old_marking();
      full_collection_.run(collection, workers_);
      parts_.regions.tally();
    }
    cycle_.note_compacted();
    pause.report_resize();
  }

  Parts parts_;
  Cycle cycle_{parts_};
  FullCollection full_collection_{parts_};
  Workers workers_;
  BackgroundThread background_;
};

void size_heap(sizing::Plan& plan) {
  using sizing::Size;
  constexpr Size kSmallestRegion = 256 * sizing::kKiB;
  constexpr Size kLargestRegion = 32 * sizing::kMiB;
  sizing::count_workers(plan);
  if (*plan.concurrent_workers == 0)
    plan.concurrent_workers.derive(std::max<Size>(*plan.workers / 4, 1), "a quarter of ParallelGCThreads");
  if (!plan.max_tenuring_threshold.given()) plan.max_tenuring_threshold.derive(1, "Shenandoah's default");
  sizing::choose_heap_bounds(plan, /*guard=*/kLargestRegion);

  Flag<Bytes>& flag = plan.all_flags.get<ShenandoahFlags>().region_size;
  sizing::Setting& size = plan.region_size = sizing::Setting{flag};
  if (!size.given()) size.derive(*plan.heap.maximum / 2048, "1/2048 of the largest heap");
  size.cap_at(*plan.heap.maximum / 8, "an eighth of the largest heap");
  size.raise_to(kSmallestRegion, sizing::spell(kSmallestRegion));
  size.cap_at(kLargestRegion, sizing::spell(kLargestRegion));
  size.cap_at(std::bit_floor(static_cast<std::uint64_t>(*size)), "a power of two");
  plan.grain = *size;
  sizing::publish(flag, plan.grain);
  sizing::settle_heap_jdk8(plan, std::max(sizing::kHeapGrain, plan.grain));
}

}  // namespace

void add_to(Registry& registry, const std::string& name, const Hooks& hooks) {
  registry.add_flags<ShenandoahFlags>(name);
  registry.add_factory<Collector>(
      name, "Marks, moves and updates beside the mutators, behind a load barrier; its pauses do no work",
      [hooks](HeapContext& heap) { return std::make_unique<Shenandoah>(heap, hooks); },
      {.log_style = {.title = "Shenandoah",
                     .young = {"Young", "young regions"},
                     .old = {"Regions", "old regions"}},
       .moves = Moves::kConcurrently,
       .clears_concurrently = true,
       .walkable = false,
       .largest_tlab_object = 8_KiB,
       .size = size_heap,
       .heeds = {"MaxTenuringThreshold", "ConcGCThreads", "Concurrent cycles", "G1EvacuationFailureALot",
                 "G1EvacuationFailureALotCount", "G1EvacuationFailureALotInterval"},
       .ignores = {"PromotionFailureALot", "PromotionFailureALotCount", "PromotionFailureALotInterval",
                   "UseAdaptiveNUMAChunkSizing", "NUMAChunkResizeWeight"},
       .young = "Shenandoah",
       .old = "Shenandoah"});
}

}  // namespace gclab::shenandoah
