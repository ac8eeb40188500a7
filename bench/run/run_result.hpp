// What a job on a heap came to, and its two forms: JSON for scripts and a table for people.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/base/json.hpp>
#include <gclab/bench/run/latency.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/bench/run/window.hpp>

namespace gclab::bench {

/// Null unless the heap ran out of memory.
using Outcome = std::optional<Shortage>;

constexpr std::string_view name_of(Outcome outcome) { return outcome ? "out_of_memory" : "ok"; }

struct TableLine {
  std::string label;  ///< One short word.
  std::string text;
};

/// What a scenario last saw of a reference.
struct Probe {
  std::string_view label;  ///< In the scenario's text.
  bool cleared;

  std::string_view state() const { return cleared ? "cleared" : "live"; }
};

struct RunResult {
  Outcome outcome;
  std::optional<std::uint64_t> checksum;
  Measurement measurement;
  std::optional<Latency> latency;
  std::vector<Probe> probes;  ///< By label.

  std::vector<TableLine> lines;         ///< The job's own, which open the table.
  std::function<void(Json&)> add_json;  ///< Adds the job's own keys to the finished document.
};

/// The keys that do not depend on whose heap it was.
Json json_of(const RunResult& result);
/// As docs/reference/results.md describes it, but for "schema" and the arrays of events.
Json json_of(const RunResult& result, const Heap& heap, const MemoryReport& obtained, const Launch& launch);
/// Those arrays. They refer to the spool.
std::vector<LongArray> event_arrays(const EventSpool& spool);
std::string table_of(const RunResult& result, const Heap& heap, const MemoryReport& obtained,
                     const Launch& launch);
/// For a heap that is not gclab's, and that the lines describe.
std::string table_of(const RunResult& result, const std::vector<TableLine>& heap_lines);

/// Such as "1.5 MiB", rounded down to a tenth.
std::string rounded_size(Bytes size);

}  // namespace gclab::bench
