// The unified log of a heap of regions, in the words of JDK 17's G1.
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/region_words.hpp>
#include <gclab/collectors/hotspot/logs/unified_layout.hpp>

namespace gclab::detail {
namespace {

class UnifiedRegions final : public UnifiedLayout {
 public:
  UnifiedRegions(UnifiedLines& lines, const HeapSizes& sizes) : lines_{lines}, sizes_{sizes} {}

  void before_collection(const CollectionEvent& collection) override;
  void add_opening(const CollectionEvent& collection) override;
  void add_details(const CollectionEvent& collection, LogRecord record, double seconds) override;
  void after_collection(const CollectionEvent& collection, double seconds) override;
  void add_phase(const ConcurrentPhase& phase, bool has_ended) override;

 private:
  void add_marking(double seconds, std::string_view name, std::optional<double> duration = {});
  void add_idle_phase(double seconds, std::string_view name);
  void add_workers(double seconds, std::size_t active, std::size_t all, std::string_view job);
  void end_cycle(double seconds, bool is_complete);

  UnifiedLines& lines_;
  const HeapSizes& sizes_;
  std::optional<double> cycle_start_seconds_;  ///< Null between cycles.
  std::optional<double> mark_start_seconds_;   ///< From the start of the mark to the end of the remark.
};

void UnifiedRegions::before_collection(const CollectionEvent& collection) {
  if (collection.trigger != nullptr) end_cycle(collection.start_seconds, /*is_complete=*/false);
}

void UnifiedRegions::add_opening(const CollectionEvent& collection) {
  if (is_of_cycle(collection)) return;
  add_workers(collection.start_seconds, collection.workers.size(), sizes_.parallel_gc_threads,
              is_full(collection) ? "full compaction" : "evacuation");
}

void UnifiedRegions::add_details(const CollectionEvent& collection, LogRecord /*record*/, double seconds) {
  const HeapUsage& settled_usage = settled(collection);
  if (is_of_cycle(collection) || !collection.before.regions || !settled_usage.regions) return;
  if (collection.promotion_failed) lines_.add_numbered(TagSet::kGc, seconds, "To-space exhausted");
  if (collection.kind.is_young) {
    double other = collection.seconds;
    lines_.add_numbered(TagSet::kPhases, seconds, "  Pre Evacuate Collection Set: 0.0ms");
    for (const CollectionStep& step : collection.steps) {
      lines_.add_numbered(TagSet::kPhases, seconds,
                          fmt::format("  {}: {:.1f}ms", step.name, step.seconds * 1000));
      other -= step.seconds;
    }
    lines_.add_numbered(TagSet::kPhases, seconds, fmt::format("  Other: {:.1f}ms", other * 1000));
  }

  const RegionUsage& before = *collection.before.regions;
  const RegionUsage& after = *settled_usage.regions;
  for (const std::string& line :
       {fmt::format("Eden regions: {}->{}({})", before.eden, after.eden,
                    settled_usage.capacity(SpaceRole::kEden) / after.size),
        fmt::format("Survivor regions: {}->{}({})", before.survivor, after.survivor, before.survivor_limit),
        fmt::format("Old regions: {}->{}", before.old, after.old), std::string{"Archive regions: 0->0"},
        fmt::format("Humongous regions: {}->{}", before.humongous, after.humongous)}) {
    lines_.add_numbered(TagSet::kHeap, seconds, line);
  }
}

void UnifiedRegions::after_collection(const CollectionEvent& collection, double seconds) {
  if (collection.kind == hotspot::kRemark) {
    if (const auto start = std::exchange(mark_start_seconds_, std::nullopt))
      add_marking(seconds, "Mark", seconds - *start);
  }
  if (collection.interrupted_cycle) end_cycle(seconds, /*is_complete=*/false);
  if (collection.trigger == nullptr) return;
  lines_.turn_to_new_cycle();
  cycle_start_seconds_ = seconds;
  lines_.add_numbered(TagSet::kGc, seconds, "Concurrent Mark Cycle");
  add_idle_phase(seconds, "Clear Claimed Marks");
}

void UnifiedRegions::add_phase(const ConcurrentPhase& phase, bool has_ended) {
  const double seconds = phase.start_seconds + phase.seconds;
  const bool is_mark = phase.name == std::string_view{"mark"};
  if (const std::string name = names_of(phase).unified; !name.empty()) {
    lines_.return_to_cycle();
    if (is_mark && !has_ended) {
      mark_start_seconds_ = seconds;
      add_marking(seconds, "Mark");
    }
    add_marking(seconds, name, has_ended ? std::optional{phase.seconds} : std::nullopt);
  }
  if (is_mark && !has_ended) add_workers(seconds, sizes_.conc_gc_threads, sizes_.conc_gc_threads, "marking");
  if (is_mark && has_ended && !phase.abandoned) add_idle_phase(seconds, "Preclean");
  if (phase.completes_cycle) end_cycle(seconds, /*is_complete=*/true);
}

void UnifiedRegions::add_marking(double seconds, std::string_view name, std::optional<double> duration) {
  lines_.add_numbered(
      TagSet::kMarking, seconds,
      fmt::format("Concurrent {}{}", name, duration ? fmt::format(" {:.3f}ms", *duration * 1000) : ""));
}

/// One of HotSpot's that gclab has no work for.
void UnifiedRegions::add_idle_phase(double seconds, std::string_view name) {
  add_marking(seconds, name);
  add_marking(seconds, name, 0.0);
}

void UnifiedRegions::add_workers(double seconds, std::size_t active, std::size_t all, std::string_view job) {
  lines_.add_numbered(TagSet::kTask, seconds, fmt::format("Using {} workers of {} for {}", active, all, job));
}

void UnifiedRegions::end_cycle(double seconds, bool is_complete) {
  const std::optional<double> start = std::exchange(cycle_start_seconds_, std::nullopt);
  if (!start) return;
  lines_.return_to_cycle();
  mark_start_seconds_.reset();
  is_complete ? add_idle_phase(seconds, "Cleanup for Next Mark") : add_marking(seconds, "Mark Abort");
  lines_.add_numbered(TagSet::kGc, seconds,
                      fmt::format("Concurrent Mark Cycle {:.3f}ms", (seconds - *start) * 1000));
}

}  // namespace

std::unique_ptr<UnifiedLayout> unified_regions(UnifiedLines& lines, const HeapSizes& sizes) {
  return std::make_unique<UnifiedRegions>(lines, sizes);
}

}  // namespace gclab::detail
