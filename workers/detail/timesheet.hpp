// Charges one worker's time in a phase to its states. The clock is read when the state changes, never per
// task.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include <gclab/core/events/events.hpp>
#include <gclab/core/os/stopwatch.hpp>

namespace gclab::detail {

class Timesheet {
 public:
  /// With an origin for its times, it also adds to the worker's timeline.
  Timesheet(WorkerFigures& figures, const char* phase, std::optional<Clock::time_point> timeline_origin)
      : figures_{figures}, phase_{phase}, timeline_origin_{timeline_origin} {}

  /// The time since the last call, or since it was made.
  void charge(WorkerState state) {
    constexpr std::array kTotals{&WorkerFigures::work_seconds, &WorkerFigures::steal_seconds,
                                 &WorkerFigures::termination_seconds};
    const Clock::time_point start = std::exchange(since_, Clock::now());
    figures_.*kTotals[static_cast<std::size_t>(state)] += seconds_between(start, since_);
    if (!timeline_origin_) return;
    figures_.timeline.push_back({phase_, state, seconds_between(*timeline_origin_, start),
                                 seconds_between(*timeline_origin_, since_)});
  }

 private:
  WorkerFigures& figures_;
  const char* phase_;
  std::optional<Clock::time_point> timeline_origin_;
  Clock::time_point since_ = Clock::now();
};

}  // namespace gclab::detail
