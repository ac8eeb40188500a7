#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/run/trace_json.hpp>

namespace gclab::bench {
namespace {

constexpr int kProcess = 1;
constexpr std::size_t kPauseTrack = 1;
constexpr std::size_t kFirstWorkerTrack = 2;

Json name_event(std::string_view what, std::size_t track, const std::string& name) {
  return {{"ph", "M"}, {"name", what}, {"pid", kProcess}, {"tid", track}, {"args", {{"name", name}}}};
}

/// Viewers drop a slice that overlaps its neighbour. So both ends are rounded, to an eighth of a microsecond,
/// which is exact both in binary and in nanoseconds.
Json slice(std::string_view name, std::string_view category, std::size_t track, double start_seconds,
           double end_seconds, Json details) {
  const auto microseconds = [](double seconds) { return std::round(seconds * 8e6) / 8; };
  return {{"ph", "X"},
          {"name", name},
          {"cat", category},
          {"pid", kProcess},
          {"tid", track},
          {"ts", microseconds(start_seconds)},
          {"dur", microseconds(end_seconds) - microseconds(start_seconds)},
          {"args", std::move(details)}};
}

void add_worker(LongArray::Append append, const WorkerFigures& worker, std::size_t track) {
  constexpr std::array kStates{"work", "steal", "termination"};
  for (const WorkerInterval& interval : worker.timeline) {
    const char* const state = kStates.at(static_cast<std::size_t>(interval.state));
    append(slice(interval.state == WorkerState::kWork ? interval.phase : state, state, track,
                 interval.start_seconds, interval.end_seconds, {{"phase", interval.phase}}));
  }
}

void add_collection(LongArray::Append append, const CollectionEvent& collection) {
  append(slice(name_of(collection.kind), "collection", kPauseTrack, collection.start_seconds,
               collection.start_seconds + collection.seconds,
               {{"cause", name_of(collection.cause)}, {"objects", collection.objects()}}));
  for (std::size_t worker = 0; worker < collection.workers.size(); ++worker)
    add_worker(append, collection.workers[worker], kFirstWorkerTrack + worker);
}

void add_events(LongArray::Append append, const EventSpool& spool) {
  append(name_event("process_name", kPauseTrack, "gclab"));
  append(name_event("thread_name", kPauseTrack, "collections"));
  std::size_t workers = 0;
  spool.for_each_pause([&](const PauseEvent& pause) {
    for (const CollectionEvent& collection : pause.collections) {
      add_collection(append, collection);
      workers = std::max(workers, collection.workers.size());
    }
  });
  for (std::size_t worker = 0; worker < workers; ++worker)
    append(name_event("thread_name", kFirstWorkerTrack + worker, fmt::format("worker {}", worker)));

  const std::size_t concurrent_track = kFirstWorkerTrack + workers;
  bool is_named = false;
  spool.for_each_phase([&](const ConcurrentPhase& phase) {
    if (!std::exchange(is_named, true))
      append(name_event("thread_name", concurrent_track, "concurrent phases"));
    append(slice(phase.name, "concurrent", concurrent_track, phase.start_seconds,
                 phase.start_seconds + phase.seconds,
                 {{"cpu_seconds", phase.cpu_seconds}, {"abandoned", phase.abandoned}}));
  });
}

}  // namespace

LongArray trace_events(const EventSpool& spool) {
  return {"traceEvents", [&spool](LongArray::Append append) { add_events(append, spool); }};
}

}  // namespace gclab::bench
