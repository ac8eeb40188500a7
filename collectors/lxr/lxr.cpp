// LXR's pauses: what each does, and in what order.
#include "lxr.hpp"

#include "count_check.hpp"
#include "counting.hpp"
#include "evacuator.hpp"
#include "logger.hpp"
#include "policy.hpp"

namespace gclab::lxr {
namespace {

constexpr CollectionKind kFinalMark{"final-mark"};
constexpr CollectionKind kDefragment{"defragment"};

class Lxr final : public LineCollector {
 public:
  Lxr(HeapContext& context, const Hooks& hooks)
      : LineCollector{context, sizing::line_heap_sizing(context.flags), /*has_nursery=*/true},
        background_{context, reclaimer_, cycle_, hooks} {
    open_nursery();
  }

  Barrier barrier() const override {
    return {.stores = parts_.nursery.log().filter(heap_.lines(), /*only_young=*/false)};
  }
  std::unique_ptr<MutatorPart> attach() override {
    return std::make_unique<Logger>(parts_, overflowed_, cycle_, background_);
  }
  ConcurrentWork* concurrent_work() override { return &background_; }

  std::string find_fault() const override {
    return CountCheck{.allows_excess = has_traced_, .only_marked = reclaimer_.sweeper().follows_trace()}.run(
        parts_);
  }

  void find_objects(std::span<const Address> words, std::span<Ref> objects) override {
    // From then on, exactly the old objects that are not known to be dead have a count.
    if (reclaimer_.has_work()) unfinished_reclaims_.add();
    reclaimer_.finish();
    LineCollector::find_objects(words, objects);
    cycle_.keep(objects);
  }

 private:
  void find_old_objects(std::span<const Address> words, std::span<Ref> objects) const override {
    for (std::size_t index = 0; index < words.size(); ++index) {
      const Ref below = parts_.counts.last_up_to(words[index], align_down(words[index], kBlockSize));
      if (const Ref object = if_around(below, words[index])) objects[index] = object;
    }
  }

  bool collect_young(Pause& pause, Bytes pending) override {
    bool is_nearly_done = false;
    bool needs_full = false;
    {
      CollectionScope collection{pause, CollectionKind::kYoung, pause.cause()};
      count(collection);
      is_nearly_done = cycle_.is_under_way() && cycle_.is_nearly_done();
      reclaim_if_due(collection, pending);
      if (policy_.is_tight()) heap_.resize(/*may_shrink=*/false);
      needs_full = wants_trace() && !may_trace_concurrently();
      start_trace_if_due(collection);
    }
    if (needs_full) collect_full(pause, Claimant::kCollector);
    const bool ends_trace = cycle_.is_under_way() && (is_nearly_done || policy_.is_short());
    if (ends_trace) {
      CollectionScope collection{pause, kFinalMark, pause.cause()};
      collection.event().interrupted_cycle = !cycle_.has_caught_up();
      policy_.note_end(/*was_cut_short=*/!cycle_.has_caught_up());
      finish_trace(collection);
      reclaim_if_due(collection, pending);
    }
    if (evacuator_.has_work() && !cycle_.is_under_way() && !reclaimer_.sweeper().follows_trace()) {
      CollectionScope collection{pause, kDefragment, pause.cause()};
      defragment(collection, pending);
      if (!ends_trace) start_trace_if_due(collection);
    }
    resume(pause, /*ends_cycle=*/ends_trace && cycle_.has_caught_up());
    return true;
  }

  void collect_full(Pause& pause, Claimant claimant) override {
    {
      CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
      collection.event().escalated = pause.wanted() != CollectionKind::kFull;
      collection.event().interrupted_cycle = cycle_.is_under_way();
      without_counting_objects(collection, [&] {
        if (pause.wanted() == CollectionKind::kFull) count(collection);
        // Its snapshot would keep what has died since.
        if (cycle_.is_under_way()) finish_trace(collection);
        reclaim_and_evacuate(collection, Claimant::kCollector);
      });
      evacuator_.expect(condemn(pause, claimant));
      cycle_.start(pause);
      finish_trace(collection);
      without_counting_objects(collection, [&] { reclaim_and_evacuate(collection, claimant); });
    }
    heap_.resize(/*may_shrink=*/true);
    parts_.nursery.log().shrink_to(0_B);
    resume(pause, /*ends_cycle=*/false);
  }

  void count(CollectionScope& collection) {
    if (reclaimer_.has_work()) unfinished_reclaims_.add();
    reclaim(collection);
    count_young(parts_, collection, cycle_.is_under_way());
    count_roots(parts_, collection.pause());
    reclaimer_.begin(/*feeds_trace=*/cycle_.is_under_way());
  }

  void reclaim(CollectionScope& collection) {
    workers_.begin(collection);
    if (reclaimer_.has_work()) collection.time_step("Reclaim", [this] { reclaimer_.finish(); });
    workers_.end(collection);
    policy_.note_reclaimed();
  }
  void reclaim_if_due(CollectionScope& collection, Bytes pending) {
    if (!*flags_.lazy_decrements || lacks_room(pending)) reclaim(collection);
  }
  bool lacks_room(Bytes pending) const { return policy_.is_short() || heap_.census().free < pending; }

  void defragment(CollectionScope& collection, Bytes pending) {
    const Bytes occupied = policy_.occupied();
    do {
      evacuator_.run(collection, Claimant::kCollector, policy_.evacuation_step());
    } while (evacuator_.has_work() && lacks_room(pending));
    policy_.note_evacuated(occupied);
    reclaim_if_due(collection, pending);
  }
  void reclaim_and_evacuate(CollectionScope& collection, Claimant claimant) {
    reclaim(collection);
    evacuator_.run(collection, claimant);
    reclaim(collection);
  }

  bool wants_trace() const {
    return !cycle_.is_under_way() && !evacuator_.has_work() && policy_.wants_trace();
  }
  bool may_trace_concurrently() const { return *flags_.concurrent_trace && !policy_.is_short(); }
  void start_trace_if_due(CollectionScope& collection) {
    if (!wants_trace() || !may_trace_concurrently() || background_.is_ending_cycle()) return;
    collection.event().trigger = "wastage";
    policy_.note_start();
    evacuator_.expect(condemn(collection.pause(), Claimant::kCollector, policy_.evacuation_limit()));
    cycle_.start(collection.pause());
  }
  void finish_trace(CollectionScope& collection) {
    cycle_.finish(collection);
    policy_.note_traced();
    parts_.increments.shrink_to(0);
    parts_.decrements.shrink_to(0);
    has_traced_ = true;
  }

  void resume(Pause& pause, bool ends_cycle) {
    open_nursery();
    pause.report_resize();
    background_.note_pause(ends_cycle);
  }
  void open_nursery() {
    const double survival = parts_.nursery.survival();
    allow(survival, whole_bytes(real(*flags_.survivor_limit) / std::max(survival, 1e-6)));
  }

  Parts parts_{context_, heap_, workers_};
  const LxrFlags& flags_ = parts_.flags;
  Reclaimer reclaimer_{parts_};
  Cycle cycle_{parts_, reclaimer_};
  Evacuator evacuator_{parts_, reclaimer_};
  BackgroundThread background_;
  Policy policy_{parts_};
  bool has_traced_ = false;
  Counter& unfinished_reclaims_ = context_.metrics.counter("unfinished_reclaims");
};

void size_heap(sizing::Plan& plan) {
  sizing::size_line_heap(plan);
  if (*plan.concurrent_workers == 0)
    plan.concurrent_workers.derive(std::max<sizing::Size>((*plan.workers + 2) / 4, 1),
                                   "a quarter of ParallelGCThreads");
}

}  // namespace

void add_to(Registry& registry, const std::string& name, const Hooks& hooks) {
  registry.add_flags<LineFlags>(name);
  registry.add_flags<LxrFlags>(name);
  CollectorTraits traits = sizing::line_heap_traits("LXR", /*has_nursery=*/true);
  traits.size = size_heap;
  traits.heeds.emplace_back("ConcGCThreads");
  registry.add_factory<Collector>(
      name, "Short pauses count references and evacuate the young; freeing and marking run concurrently",
      [hooks](HeapContext& context) { return std::make_unique<Lxr>(context, hooks); }, std::move(traits));
}

}  // namespace gclab::lxr
