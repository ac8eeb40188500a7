// Charges one worker's time in a phase to its states. The clock is read when the state changes, never per
// task.
#pragma once

#include <array>
#include <utility>

#include <gclab/core/events/events.hpp>
#include <gclab/core/os/heap_clock.hpp>

namespace gclab::detail {

class Timesheet {
 public:
  Timesheet(WorkerFigures& figures, const char* phase, const HeapClock& clock, bool keeps_timeline)
      : figures_{figures}, phase_{phase}, clock_{clock}, keeps_timeline_{keeps_timeline} {}

  /// The time since the last call, or since it was made.
  void charge(WorkerState state) {
    constexpr std::array kTotals{&WorkerFigures::work_seconds, &WorkerFigures::steal_seconds,
                                 &WorkerFigures::termination_seconds};
    const double start = std::exchange(since_, clock_.seconds());
    figures_.*kTotals[static_cast<std::size_t>(state)] += since_ - start;
    if (keeps_timeline_) figures_.timeline.push_back({phase_, state, start, since_});
  }

 private:
  WorkerFigures& figures_;
  const char* phase_;
  const HeapClock& clock_;
  bool keeps_timeline_;
  double since_ = clock_.seconds();
};

}  // namespace gclab::detail
