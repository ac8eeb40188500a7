#include <algorithm>

#include <gclab/bench/run/totals.hpp>

namespace gclab::bench {
namespace {

using KindTally = std::pair<CollectionKind, Tally>;

void add_workers(Tally& tally, const CollectionEvent& collection) {
  tally.serial_seconds += collection.seconds - collection.executor_seconds;
  for (const WorkerFigures& worker : collection.workers) {
    tally.workers.work_seconds += worker.work_seconds;
    tally.workers.steal_seconds += worker.steal_seconds;
    tally.workers.termination_seconds += worker.termination_seconds;
    tally.workers.idle_seconds += worker.idle_seconds;
    tally.workers.traffic += worker.traffic;
    tally.workers.steals += worker.steals;
    tally.workers.remote_steals += worker.remote_steals;
  }
  for (const PhaseFigures& phase : collection.phases) add_to(tally.phases, phase);
  for (const Contention& line : collection.contention) add_to(tally.contention, line);
  std::ranges::stable_sort(tally.contention, std::greater{}, &Contention::seconds);
}

void add_copies(CopyLocality& copies, const CollectionEvent& collection) {
  for (const WorkerFigures& worker : collection.workers) {
    copies.located += worker.locality.located;
    copies.from_remote += worker.locality.from_remote;
    copies.to_remote += worker.locality.to_remote;
  }
}

void add_if_known(std::optional<Bytes>& sum, std::optional<Bytes> part) {
  sum = sum && part ? std::optional{*sum + *part} : std::nullopt;
}

}  // namespace

void Tally::add(double event_seconds) {
  ++count;
  seconds += event_seconds;
  longest_seconds = std::max(longest_seconds, event_seconds);
  shortest_seconds = std::min(shortest_seconds.value_or(event_seconds), event_seconds);
}

void Tally::add(const CollectionEvent& collection) {
  add(collection.seconds);
  add_workers(*this, collection);
}

std::optional<double> Tally::mean_seconds() const {
  if (count == 0) return std::nullopt;
  return seconds / static_cast<double>(count);
}

std::optional<double> Totals::remote_steal_share() const {
  if (pauses.workers.steals == 0) return std::nullopt;
  return static_cast<double>(pauses.workers.remote_steals) / static_cast<double>(pauses.workers.steals);
}

std::optional<double> Totals::share_of_copies(std::uint64_t some) const {
  if (copies.located == 0) return std::nullopt;
  return static_cast<double>(some) / static_cast<double>(copies.located);
}

Tally Totals::of(CollectionKind kind) const {
  const auto found = std::ranges::find(kinds, kind, &KindTally::first);
  return found != kinds.end() ? found->second : Tally{};
}

void Totals::add(const PauseEvent& pause) {
  pauses.add(pause.seconds);
  for (const CollectionEvent& collection : pause.collections) {
    const auto found = std::ranges::find(kinds, collection.kind, &KindTally::first);
    (found != kinds.end() ? *found : kinds.emplace_back(collection.kind, Tally{})).second.add(collection);
    add_workers(pauses, collection);
    pause_cpu_seconds += collection.user_seconds + collection.system_seconds;
    add_copies(copies, collection);
    interrupted_cycles += static_cast<std::size_t>(collection.interrupted_cycle);
    if (const std::optional<RegionUsage>& regions = collection.after.regions)
      remembered_sets = std::max(remembered_sets.value_or(0_B), regions->remembered_sets);
    if (collection.kind.is_young) {
      add_if_known(survived, collection.survived);
      add_if_known(promoted, collection.promoted);
    }
    if (collection.kind == CollectionKind::kFull) {
      // A sweep beside a young generation has marked only the old one.
      const bool partial = collection.swept && collection.after.young_capacity() != 0_B;
      const bool uncounted =
          collection.objects() == 0 && collection.after.old_used() + collection.after.young_used() != 0_B;
      live_objects = partial || uncounted ? std::nullopt : std::optional{collection.objects()};
    } else {
      (collection.kind.is_young ? young : other).add(collection);
    }
  }
}

void Totals::add(const ConcurrentPhase& phase) {
  ++phases;
  concurrent_cpu_seconds += phase.cpu_seconds;
  completed_cycles += static_cast<std::size_t>(phase.completes_cycle);
}

}  // namespace gclab::bench
