// What a JVM's own GC log tells, in gclab's words. Times are seconds on the log's clock.
//
// Invariant: no two pauses overlap. A collection that the log shows inside another shares its pause, and its
// time is counted once.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <limits>
#include <optional>
#include <vector>

#include <gclab/core/events/events.hpp>

namespace gclab::bench::jvm {

struct Occupancy {
  Bytes before;
  Bytes after;
  Bytes capacity;  ///< Zero if the log has none.
};

struct LoggedCollection {
  CollectionKind kind;
  Cause cause;
  double start_seconds = 0;
  double seconds = 0;
  /// A collector that frees memory between its pauses has this on the last one before it did.
  std::optional<Occupancy> heap;
  std::optional<Occupancy> young;
  std::optional<Occupancy> old;
  bool promotion_failed = false;
  bool starts_cycle = false;
  bool interrupted_cycle = false;
};

using LoggedPause = std::vector<LoggedCollection>;

struct GcLog {
  std::vector<LoggedPause> pauses;
  std::vector<ConcurrentPhase> phases;
  std::vector<StallEvent> stalls;
  double pacing_seconds = 0;  ///< Shenandoah's delays of allocating threads, of which it logs only sums.
  std::size_t completed_cycles = 0;
};

/// The log's size at two moments. What was written between them is wanted.
struct LogPart {
  std::uint64_t from = 0;
  std::uint64_t to = std::numeric_limits<std::uint64_t>::max();
};

/// Of JDK 9 and later, with the decorations timenanos and tags. G1's regions have the size given.
GcLog read_unified_log(std::istream& text, LogPart part, Bytes region_size);

/// With time stamps. Throws ConfigError if it cannot tell where a pause ends.
GcLog read_jdk8_log(std::istream& text, LogPart part);

}  // namespace gclab::bench::jvm
