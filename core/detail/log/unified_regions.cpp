// The unified log of a heap of regions, in the words of JDK 17's G1.
#include <fmt/core.h>

#include <gclab/core/detail/log/region_words.hpp>
#include <gclab/core/detail/log/unified_log.hpp>

namespace gclab::detail {

void UnifiedLog::add_regions(const CollectionEvent& collection, double seconds) {
  const HeapUsage& settled_usage = settled(collection);
  if (!collection.before.regions || !settled_usage.regions) return;
  if (collection.promotion_failed) add_numbered(TagSet::kGc, seconds, "To-space exhausted");
  if (empties_eden(collection.kind)) {
    double other = collection.seconds;
    for (const CollectionStep& step : collection.steps) {
      add_numbered(TagSet::kPhases, seconds, fmt::format("  {}: {:.1f}ms", step.name, step.seconds * 1000));
      other -= step.seconds;
    }
    add_numbered(TagSet::kPhases, seconds, fmt::format("  Other: {:.1f}ms", other * 1000));
  }

  const RegionUsage& before = *collection.before.regions;
  const RegionUsage& after = *settled_usage.regions;
  for (const std::string& line :
       {fmt::format("Eden regions: {}->{}({})", before.eden, after.eden,
                    settled_usage.capacity(SpaceRole::kEden) / after.size),
        fmt::format("Survivor regions: {}->{}({})", before.survivor, after.survivor, before.survivor_limit),
        fmt::format("Old regions: {}->{}", before.old, after.old),
        fmt::format("Humongous regions: {}->{}", before.humongous, after.humongous)}) {
    add_numbered(TagSet::kHeap, seconds, line);
  }
}

void UnifiedLog::add_marking(const ConcurrentPhase& phase, bool has_ended) {
  const double seconds = phase.start_seconds + phase.seconds;
  if (const std::string_view name = names_of(phase).unified; !name.empty()) {
    add_numbered(TagSet::kMarking, seconds,
                 fmt::format("Concurrent {}{}", name,
                             has_ended ? fmt::format(" {:.3f}ms", phase.seconds * 1000) : ""));
  }
  if (phase.completes_cycle) end_cycle(seconds);
}

void UnifiedLog::start_cycle(double seconds) {
  end_cycle(seconds);
  number_ = cycle_number_ = numbers_given_++;
  cycle_start_seconds_ = seconds;
  add_numbered(TagSet::kGc, seconds, "Concurrent Mark Cycle");
}

void UnifiedLog::end_cycle(double seconds) {
  const std::optional<double> start = std::exchange(cycle_start_seconds_, std::nullopt);
  if (!start) return;
  number_ = cycle_number_;
  add_numbered(TagSet::kGc, seconds,
               fmt::format("Concurrent Mark Cycle {:.3f}ms", (seconds - *start) * 1000));
}

}  // namespace gclab::detail
