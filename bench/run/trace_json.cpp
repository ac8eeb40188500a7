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
  for (const auto& [name, start, seconds] : collection.steps)
    append(slice(name, "step", kPauseTrack, start, start + seconds, Json::object()));
  for (std::size_t worker = 0; worker < collection.workers.size(); ++worker)
    add_worker(append, collection.workers[worker], kFirstWorkerTrack + worker);
}

/// Stalls may overlap, and come in the order of their ends. So each takes the free track that was used last.
void add_stalls(LongArray::Append append, const EventSpool& spool, std::size_t first_track) {
  std::vector<double> free_from;
  spool.for_each<StallEvent>([&](const StallEvent& stall) {
    std::size_t lane = free_from.size();
    for (std::size_t other = 0; other < free_from.size(); ++other) {
      if (free_from[other] > stall.start_seconds) continue;
      if (lane == free_from.size() || free_from[other] > free_from[lane]) lane = other;
    }
    if (lane == free_from.size()) {
      append(name_event("thread_name", first_track + lane, "stalls"));
      free_from.emplace_back();
    }
    free_from[lane] = stall.start_seconds + stall.seconds;
    append(slice(stall.reason, "stall", first_track + lane, stall.start_seconds, free_from[lane],
                 Json::object()));
  });
}

void add_metrics(LongArray::Append append, const EventSpool& spool, const std::vector<Metric>& metrics) {
  spool.for_each<MetricSample>([&](const MetricSample& sample) {
    for (std::size_t index = 0; index < sample.values.size(); ++index) {
      append({{"ph", "C"},
              {"name", metrics[index].name},
              {"pid", kProcess},
              {"ts", sample.seconds * 1e6},
              {"args", {{metrics[index].unit, sample.values[index]}}}});
    }
  });
}

void add_events(LongArray::Append append, const EventSpool& spool, bool is_prediction) {
  append(name_event("process_name", kPauseTrack, is_prediction ? "gclab (prediction)" : "gclab"));
  append(name_event("thread_name", kPauseTrack, "collections"));
  std::size_t workers = 0;
  spool.for_each<PauseEvent>([&](const PauseEvent& pause) {
    for (const CollectionEvent& collection : pause.collections) {
      add_collection(append, collection);
      workers = std::max(workers, collection.workers.size());
    }
  });
  for (std::size_t worker = 0; worker < workers; ++worker)
    append(name_event("thread_name", kFirstWorkerTrack + worker, fmt::format("worker {}", worker)));

  const std::size_t concurrent_track = kFirstWorkerTrack + workers;
  bool is_named = false;
  spool.for_each<ConcurrentPhase>([&](const ConcurrentPhase& phase) {
    if (!std::exchange(is_named, true))
      append(name_event("thread_name", concurrent_track, "concurrent phases"));
    append(slice(phase.name, "concurrent", concurrent_track, phase.start_seconds,
                 phase.start_seconds + phase.seconds,
                 {{"cpu_seconds", phase.cpu_seconds}, {"abandoned", phase.abandoned}}));
  });
  add_stalls(append, spool, concurrent_track + 1);
}

}  // namespace

LongArray trace_events(const EventSpool& spool, const std::vector<Metric>& metrics, bool is_prediction) {
  const auto fill = [&spool, &metrics, is_prediction](LongArray::Append append) {
    add_events(append, spool, is_prediction);
    add_metrics(append, spool, metrics);
  };
  return {"traceEvents", fill};
}

}  // namespace gclab::bench
