// Adds up pauses and concurrent phases as they come, for the JSON and the table alike.
#pragma once

#include <optional>

#include <gclab/core/events/events.hpp>

namespace gclab::bench {

struct Tally {
  std::size_t count = 0;
  double seconds = 0;
  double serial_seconds = 0;  ///< Outside the executor.
  double longest_seconds = 0;
  std::optional<double> shortest_seconds;
  WorkerFigures workers;  ///< Only the four times, summed over all workers.

  std::optional<double> mean_seconds() const;
};

struct Totals {
  Tally young;  ///< Without the mixed ones.
  Tally full;
  Tally initial_marks;
  Tally remarks;
  Tally mixed;
  Tally cleanups;
  Tally other;   ///< Of every kind but young, mixed and full.
  Tally pauses;  ///< One pause may hold a young and a full collection.
  bool has_regions = false;
  Bytes remembered_sets;  ///< At their largest.
  double pause_cpu_seconds = 0;
  double concurrent_cpu_seconds = 0;
  std::size_t phases = 0;
  std::size_t completed_cycles = 0;
  std::size_t interrupted_cycles = 0;
  std::optional<std::uint64_t> live_objects;  ///< After the last full collection, if it traced all the heap.
  CopyLocality copies;

  void add(const PauseEvent& pause);
  void add(const ConcurrentPhase& phase);
  /// Null unless some were located.
  std::optional<double> share_of_copies(std::uint64_t some) const;
};

}  // namespace gclab::bench
