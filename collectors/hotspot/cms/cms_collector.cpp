#include "cms_collector.hpp"

#include "background_thread.hpp"
#include "foreground.hpp"

namespace gclab::cms {
namespace {

/// It is also the young part as the policy sees it, so that the cycle hears of each young collection.
class CmsCollector final : public Collector, private Young {
 public:
  CmsCollector(HeapContext& heap, Hooks hooks)
      : cycle_{heap, std::move(hooks)},
        young_{heap.registry.find<Young>(heap.sizes.young_name).make(cycle_.generations)},
        background_{heap, cycle_, policy_} {}

  Barrier barrier() const override {
    Barrier barrier = cycle_.old.barrier();
    if (cycle_.is_marking() && cycle_.hooks.barrier) barrier.targets_start = cycle_.marked.start;
    return barrier;
  }
  HeapUsage usage() const override { return cycle_.generations.usage(); }
  std::optional<HeapUsage> sample_usage() const override { return usage(); }
  ConcurrentWork* concurrent_work() override { return &background_; }

  Span allocate(const Allocation& request) override {
    const Span memory = policy_.allocate(request);
    cycle_.young_roots.note(memory.start);
    return memory;
  }

  Span collect(Pause& pause, const Allocation& pending) override {
    const Eden::Joined eden{cycle_.generations.young().eden()};
    const bool explicit_full = pause.wanted() == CollectionKind::kFull && pause.cause() == Cause::kExplicit;
    const bool concurrent =
        explicit_full && *pause.heap().flags.get<ConcurrentFlags>().explicit_is_concurrent;
    if (concurrent) cycle_.requests.request();
    // Without compaction, a full collection does nothing for the young generation.
    if (concurrent || (explicit_full && !*cycle_.flags.compact_at_full)) policy_.collect_young_if_safe(pause);
    const Span memory = concurrent ? Span{} : policy_.collect(pause, pending);
    cycle_.young_roots.note(memory.start);
    background_.wake_if_due(pause.uptime_seconds());
    return memory;
  }

 private:
  bool collect(CollectionScope& collection) override {
    if (cycle_.is_marking() && cycle_.hooks.mod_union) save_dirty_cards(collection);
    const bool succeeded = cycle_.young_roots.during([&] { return young_->collect(collection); });
    ++cycle_.young_collections;
    background_.note_young_collection(collection.pause().uptime_seconds());
    return succeeded;
  }

  void save_dirty_cards(CollectionScope& collection) {
    Workers& workers = cycle_.generations.workers();
    workers.begin(collection);
    workers.for_each_item({"save cards", Staff::kAll}, cycle_.stripe_count(), Cycle::kStripesPerTask,
                          [&](Worker&, std::size_t index) {
                            cycle_.mod_union.save_dirty(cycle_.old.cards(), cycle_.stripe(index));
                          });
  }

  Cycle cycle_;
  std::unique_ptr<Young> young_;
  Foreground foreground_{cycle_, [this] { return policy_.young_collection_will_fail(); }};
  SerialPolicy policy_{cycle_.generations,
                       *this,
                       foreground_,
                       {.average_weight = *cycle_.flags.average_weight,
                        .collects_when_tight = false,
                        .grows_fully_after_failure = true,
                        .limits_overhead = true,
                        .permanent = {.grows_in_stages = false, .shrinks = false}}};
  BackgroundThread background_;
};

}  // namespace

std::unique_ptr<Collector> make_collector(HeapContext& heap, Hooks hooks) {
  return std::make_unique<CmsCollector>(heap, std::move(hooks));
}

void add_to(Registry& registry, const std::string& name, const std::string& base) {
  CollectorTraits traits = registry.find<Collector>(base).traits;
  traits.old = "CMS";
  traits.size = size_heap;
  traits.log_style.title = "Concurrent Mark Sweep";
  traits.log_style.old = {"CMS", "concurrent mark-sweep generation"};
  traits.log_style.permanent = {"CMS Perm ", "concurrent-mark-sweep perm gen"};
  // For the cycle and the overhead limit.
  for (const char* flag : {"ParallelGCThreads", "Workers", "ParallelRefProcEnabled", "ConcGCThreads",
                           "Concurrent cycles", "UseGCOverheadLimit", "GCTimeLimit", "GCHeapFreeLimit",
                           "AdaptiveTimeWeight", "UseAdaptiveSizePolicyWithSystemGC"}) {
    std::erase(traits.ignores, flag);
    traits.heeds.emplace_back(flag);
  }
  traits.ignores.insert(traits.ignores.end(),
                        {"MarkSweepDeadRatio", "MarkSweepAlwaysCompactCount", "MaxPermHeapExpansion"});

  registry.add_flags<CmsFlags>(name);
  registry.add_factory<Collector>(
      name,
      traits.young == "DefNew" ? "CMS, with one thread copying"
                               : "All workers copy; the old generation is swept beside the mutators",
      [](HeapContext& heap) { return make_collector(heap); }, traits);
}

}  // namespace gclab::cms
