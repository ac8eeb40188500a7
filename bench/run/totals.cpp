#include <algorithm>
#include <array>

#include <gclab/bench/run/totals.hpp>

namespace gclab::bench {
namespace {

void add_event(Tally& tally, double seconds) {
  ++tally.count;
  tally.seconds += seconds;
  tally.longest_seconds = std::max(tally.longest_seconds, seconds);
  tally.shortest_seconds = std::min(tally.shortest_seconds.value_or(seconds), seconds);
}

void add_workers(Tally& tally, const CollectionEvent& collection) {
  tally.serial_seconds += collection.seconds - collection.executor_seconds;
  for (const WorkerFigures& worker : collection.workers) {
    tally.workers.work_seconds += worker.work_seconds;
    tally.workers.steal_seconds += worker.steal_seconds;
    tally.workers.termination_seconds += worker.termination_seconds;
    tally.workers.idle_seconds += worker.idle_seconds;
  }
}

void add_copies(CopyLocality& copies, const CollectionEvent& collection) {
  for (const WorkerFigures& worker : collection.workers) {
    copies.located += worker.locality.located;
    copies.from_remote += worker.locality.from_remote;
    copies.to_remote += worker.locality.to_remote;
  }
}

}  // namespace

std::optional<double> Tally::mean_seconds() const {
  if (count == 0) return std::nullopt;
  return seconds / static_cast<double>(count);
}

std::optional<double> Totals::share_of_copies(std::uint64_t some) const {
  if (copies.located == 0) return std::nullopt;
  return static_cast<double>(some) / static_cast<double>(copies.located);
}

void Totals::add(const PauseEvent& pause) {
  add_event(pauses, pause.seconds);
  for (const CollectionEvent& collection : pause.collections) {
    Tally& of_its_kind = *std::array{&young, &full, &initial_marks, &remarks, &mixed, &cleanups}.at(
        static_cast<std::size_t>(collection.kind));
    add_event(of_its_kind, collection.seconds);
    add_workers(of_its_kind, collection);
    add_workers(pauses, collection);
    pause_cpu_seconds += collection.user_seconds + collection.system_seconds;
    add_copies(copies, collection);
    interrupted_cycles += static_cast<std::size_t>(collection.interrupted_cycle);
    if (const std::optional<RegionUsage>& regions = collection.after.regions) {
      has_regions = true;
      remembered_sets = std::max(remembered_sets, regions->remembered_sets);
    }
    if (collection.kind == CollectionKind::kFull) {
      // A sweep beside a young generation has marked only the old one.
      const bool partial = collection.swept && collection.after.young_capacity() != 0_B;
      live_objects = partial ? std::nullopt : std::optional{collection.objects()};
    } else if (!empties_eden(collection.kind)) {
      add_event(other, collection.seconds);
    }
  }
}

void Totals::add(const ConcurrentPhase& phase) {
  ++phases;
  concurrent_cpu_seconds += phase.cpu_seconds;
  completed_cycles += static_cast<std::size_t>(phase.completes_cycle);
}

}  // namespace gclab::bench
