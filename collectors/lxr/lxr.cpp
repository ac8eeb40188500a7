// LXR's decisions: when a trace starts and ends, and what a pause does itself because memory is short.
#include "lxr.hpp"

#include "count_check.hpp"
#include "counting.hpp"
#include "logger.hpp"

namespace gclab::lxr {
namespace {

constexpr CollectionKind kFinalMark{"final-mark"};
/// Of the heap. A concurrent trace leaves its last pause no more than this to copy.
constexpr std::size_t kEvacuatedFraction = 8;
constexpr std::size_t kTightFraction = 4;
constexpr std::size_t kShortFraction = 8;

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

 private:
  bool collect_young(Pause& pause, Bytes pending) override {
    const auto reclaim_if_due = [&](CollectionScope& collection) {
      if (!*flags_.lazy_decrements || is_short() || heap_.census().free < pending) reclaim_in(collection);
    };
    bool is_nearly_done = false;
    bool needs_full = false;
    {
      CollectionScope collection{pause, CollectionKind::kYoung, pause.cause()};
      count(collection);
      is_nearly_done = cycle_.is_under_way() && cycle_.is_nearly_done();
      reclaim_if_due(collection);
      if (is_tight()) heap_.resize(/*may_shrink=*/false);
      if (!cycle_.is_under_way() && wants_trace()) {
        needs_full = !*flags_.concurrent_trace || is_short();
        if (!needs_full && !background_.is_ending_cycle()) start_trace(collection);
      }
    }
    const bool ends_trace = cycle_.is_under_way() && (is_nearly_done || is_short());
    if (needs_full) collect_full(pause, Claimant::kCollector);
    if (ends_trace) {
      learn_pace();
      CollectionScope collection{pause, kFinalMark, pause.cause()};
      collection.event().interrupted_cycle = !cycle_.has_caught_up();
      finish_trace(collection, Claimant::kCollector);
      reclaim_if_due(collection);
    }
    resume(pause, /*ends_cycle=*/ends_trace && cycle_.has_caught_up());
    return true;
  }

  void collect_full(Pause& pause, Claimant claimant) override {
    {
      CollectionScope collection{pause, CollectionKind::kFull, pause.cause()};
      collection.event().escalated = pause.wanted() != CollectionKind::kFull;
      collection.event().interrupted_cycle = cycle_.is_under_way();
      if (pause.wanted() == CollectionKind::kFull) count(collection);
      // Its snapshot would keep what has died since.
      if (cycle_.is_under_way()) finish_trace(collection, Claimant::kCollector);
      reclaim_in(collection);
      cycle_.start(pause, condemn(pause, claimant));
      finish_trace(collection, claimant);
      reclaim_in(collection);
    }
    heap_.resize(/*may_shrink=*/true);
    parts_.nursery.log().shrink_to(0_B);
    resume(pause, /*ends_cycle=*/false);
  }

  void count(CollectionScope& collection) {
    if (reclaimer_.has_work()) late_reclaims_.add();
    reclaim_in(collection);
    count_young(parts_, collection, cycle_.is_under_way());
    count_roots(parts_, collection.pause());
    reclaimer_.begin(/*feeds_trace=*/cycle_.is_under_way());
  }

  void reclaim_in(CollectionScope& collection) {
    workers_.begin(collection);
    if (reclaimer_.has_work()) collection.time_step("Reclaim", [this] { reclaimer_.finish(); });
    workers_.end(collection);
    const LineHeap::Census census = heap_.census();
    reclaimed_to_ = census.live + census.scattered();
    // What counting frees after a trace was no part of the live data either.
    traced_to_ = std::exchange(awaits_sweep_, false) ? reclaimed_to_ : std::min(traced_to_, reclaimed_to_);
  }

  void start_trace(CollectionScope& collection) {
    collection.event().trigger = "wastage";
    const LineHeap::Census census = heap_.census();
    available_at_start_ = census.available();
    const Bytes most = std::min(census.capacity / kEvacuatedFraction, census.available() / 2);
    cycle_.start(collection.pause(), condemn(collection.pause(), Claimant::kCollector, most));
  }

  void finish_trace(CollectionScope& collection, Claimant claimant) {
    cycle_.finish(collection, claimant);
    parts_.increments.shrink_to(0);
    parts_.decrements.shrink_to(0);
    has_traced_ = awaits_sweep_ = true;
  }

  /// A trace that was late would have needed more.
  void learn_pace() {
    const Bytes used = available_at_start_ - std::min(available_at_start_, heap_.census().available());
    used_during_trace_.add(cycle_.has_caught_up() ? used : used * 2);
  }

  /// What counting has left since the last trace may all be garbage. And the next must end before memory is
  /// short.
  bool wants_trace() const {
    const LineHeap::Census census = heap_.census();
    const Bytes wastage = reclaimed_to_ - traced_to_;
    const Bytes needed = used_during_trace_.padded_bytes() + census.capacity / kTightFraction;
    return wastage >= census.capacity * *flags_.wastage / 100 ||
           (census.available() < needed && wastage * 16 >= census.available());
  }
  bool has_less_free_than(std::size_t fraction) const {
    const LineHeap::Census census = heap_.census();
    return census.available() < census.capacity / fraction;
  }
  bool is_tight() const { return has_less_free_than(kTightFraction); }
  /// The mutators would be back before the background thread has freed much.
  bool is_short() const { return has_less_free_than(kShortFraction); }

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
  BackgroundThread background_;
  Bytes reclaimed_to_;  ///< What the old objects took up when the Reclaimer had last finished.
  Bytes traced_to_;     ///< The least of that since the last trace.
  Bytes available_at_start_;
  DecayingAverage used_during_trace_{/*weight_percent=*/50, /*padding=*/1};
  bool awaits_sweep_ = false;
  bool has_traced_ = false;
  Counter& late_reclaims_ = context_.metrics.counter("unfinished_reclaims");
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
