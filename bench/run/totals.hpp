// Adds up pauses, concurrent phases and stalls as they come, for the JSON and the table alike.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <gclab/core/events/events.hpp>

namespace gclab::bench {

struct Tally {
  std::size_t count = 0;
  double seconds = 0;
  double serial_seconds = 0;  ///< Outside the executor.
  double longest_seconds = 0;
  std::optional<double> shortest_seconds;
  WorkerFigures workers;  ///< Only the four times, the traffic and the steals, summed over all workers.
  std::vector<PhaseFigures> phases;
  std::vector<Contention> contention;  ///< The worst first.

  void add(double event_seconds);
  void add(const CollectionEvent& collection);
  std::optional<double> mean_seconds() const;
};

struct Totals {
  std::vector<std::pair<CollectionKind, Tally>> kinds;  ///< In the order in which they first came.
  Tally young;                                          ///< Of every young kind.
  Tally other;                                          ///< Of every kind that is neither young nor full.
  Tally pauses;                                         ///< One pause may hold a young and a full collection.
  Tally stalls;
  std::optional<Bytes> remembered_sets;  ///< At their largest, if the heap has regions.
  std::optional<Bytes> allocated;        ///< No event tells it, so whoever measures sets it.
  std::optional<Bytes> survived = 0_B;   ///< These two are null once a young collection has not told.
  std::optional<Bytes> promoted = 0_B;
  double pause_cpu_seconds = 0;
  double concurrent_cpu_seconds = 0;
  std::size_t phases = 0;
  std::size_t completed_cycles = 0;
  std::size_t interrupted_cycles = 0;
  std::optional<std::uint64_t> live_objects;  ///< After the last full collection, if it traced all the heap.
  CopyLocality copies;

  void add(const PauseEvent& pause);
  void add(const ConcurrentPhase& phase);
  void add(const StallEvent& stall) { stalls.add(stall.seconds - stall.paused_seconds); }
  Tally of(CollectionKind kind) const;
  std::optional<double> remote_steal_share() const;
  /// Null unless some were located.
  std::optional<double> share_of_copies(std::uint64_t some) const;
};

}  // namespace gclab::bench
