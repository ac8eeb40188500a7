#include <algorithm>
#include <array>
#include <cmath>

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

void add_worker(Json& events, const WorkerFigures& worker, std::size_t track) {
  constexpr std::array kStates{"work", "steal", "termination"};
  for (const WorkerInterval& interval : worker.timeline) {
    const char* const state = kStates.at(static_cast<std::size_t>(interval.state));
    events.push_back(slice(interval.state == WorkerState::kWork ? interval.phase : state, state, track,
                           interval.start_seconds, interval.end_seconds, {{"phase", interval.phase}}));
  }
}

void add_collection(Json& events, const CollectionEvent& collection) {
  events.push_back(slice(name_of(collection.kind), "collection", kPauseTrack, collection.start_seconds,
                         collection.start_seconds + collection.seconds,
                         {{"cause", name_of(collection.cause)}, {"objects", collection.objects()}}));
  for (std::size_t worker = 0; worker < collection.workers.size(); ++worker)
    add_worker(events, collection.workers[worker], kFirstWorkerTrack + worker);
}

}  // namespace

Json trace_json(const Measurement& measurement) {
  Json events = Json::array({name_event("process_name", kPauseTrack, "gclab"),
                             name_event("thread_name", kPauseTrack, "collections")});
  std::size_t workers = 0;
  for (const PauseEvent& pause : measurement.pauses) {
    for (const CollectionEvent& collection : pause.collections) {
      add_collection(events, collection);
      workers = std::max(workers, collection.workers.size());
    }
  }
  for (std::size_t worker = 0; worker < workers; ++worker)
    events.push_back(name_event("thread_name", kFirstWorkerTrack + worker, fmt::format("worker {}", worker)));

  const std::size_t concurrent_track = kFirstWorkerTrack + workers;
  if (!measurement.phases.empty())
    events.push_back(name_event("thread_name", concurrent_track, "concurrent phases"));
  for (const ConcurrentPhase& phase : measurement.phases) {
    events.push_back(slice(phase.name, "concurrent", concurrent_track, phase.start_seconds,
                           phase.start_seconds + phase.seconds,
                           {{"cpu_seconds", phase.cpu_seconds}, {"abandoned", phase.abandoned}}));
  }
  return {{"displayTimeUnit", "ms"}, {"traceEvents", std::move(events)}};
}

}  // namespace gclab::bench
