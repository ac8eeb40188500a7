// The unified log of a heap of regions, in the words of JDK 17's G1.
#include <utility>

#include <fmt/format.h>

#include <gclab/core/detail/log/region_words.hpp>
#include <gclab/core/detail/log/unified_layout.hpp>

namespace gclab::detail {
namespace {

class UnifiedRegions final : public UnifiedLayout {
 public:
  explicit UnifiedRegions(UnifiedLines& lines) : lines_{lines} {}

  void add_details(const CollectionEvent& collection, LogRecord record, double seconds) override;
  void after_collection(const CollectionEvent& collection, double seconds) override;
  void add_phase(const ConcurrentPhase& phase, bool has_ended) override;

 private:
  void end_cycle(double seconds);

  UnifiedLines& lines_;
  std::optional<double> cycle_start_seconds_;  ///< Null between cycles.
};

void UnifiedRegions::add_details(const CollectionEvent& collection, LogRecord /*record*/, double seconds) {
  const HeapUsage& settled_usage = settled(collection);
  if (is_of_cycle(collection) || !collection.before.regions || !settled_usage.regions) return;
  if (collection.promotion_failed) lines_.add_numbered(TagSet::kGc, seconds, "To-space exhausted");
  if (empties_eden(collection.kind)) {
    double other = collection.seconds;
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
        fmt::format("Old regions: {}->{}", before.old, after.old),
        fmt::format("Humongous regions: {}->{}", before.humongous, after.humongous)}) {
    lines_.add_numbered(TagSet::kHeap, seconds, line);
  }
}

void UnifiedRegions::after_collection(const CollectionEvent& collection, double seconds) {
  if (collection.interrupted_cycle || collection.trigger != nullptr) end_cycle(seconds);
  if (collection.trigger == nullptr) return;
  lines_.turn_to_new_cycle();
  cycle_start_seconds_ = seconds;
  lines_.add_numbered(TagSet::kGc, seconds, "Concurrent Mark Cycle");
}

void UnifiedRegions::add_phase(const ConcurrentPhase& phase, bool has_ended) {
  const double seconds = phase.start_seconds + phase.seconds;
  if (const std::string_view name = names_of(phase).unified; !name.empty()) {
    lines_.add_numbered(TagSet::kMarking, seconds,
                        fmt::format("Concurrent {}{}", name,
                                    has_ended ? fmt::format(" {:.3f}ms", phase.seconds * 1000) : ""));
  }
  if (phase.completes_cycle) end_cycle(seconds);
}

void UnifiedRegions::end_cycle(double seconds) {
  const std::optional<double> start = std::exchange(cycle_start_seconds_, std::nullopt);
  if (!start) return;
  lines_.return_to_cycle();
  lines_.add_numbered(TagSet::kGc, seconds,
                      fmt::format("Concurrent Mark Cycle {:.3f}ms", (seconds - *start) * 1000));
}

}  // namespace

std::unique_ptr<UnifiedLayout> unified_regions(UnifiedLines& lines) {
  return std::make_unique<UnifiedRegions>(lines);
}

}  // namespace gclab::detail
