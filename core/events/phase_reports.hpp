// Times the background thread's phases, and puts their starts and ends in order with the pauses.
//
// That thread notes a start or an end while it runs, and the next holder of the pause lock reports it. If
// that is a pause, the report goes before the pause's own, and is dated no later than its safepoint request.
// A pause that collects fully, or interrupts or starts a cycle, also ends the phase under way, however late
// the thread wakes.
//
// Invariant: times never go back from one report or pause to the next, and no phase outlives its cycle.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <gclab/core/events/events.hpp>
#include <gclab/core/os/stopwatch.hpp>

namespace gclab::detail {

/// Needs no lock of its own: a pause uses it only while the background thread is stopped.
class PhaseReports {
 public:
  struct Report {
    void (EventSink::*handler)(const ConcurrentPhase&);
    ConcurrentPhase phase;
  };

  explicit PhaseReports(const HeapClock& clock) : clock_{clock} {}

  // For the background thread, while it runs.

  void count_helpers(std::function<double()> take_cpu_seconds) { helpers_ = std::move(take_cpu_seconds); }
  void note_start(const char* name);
  /// `outcome` is what the collector filled in. Does nothing if a pause has ended the phase.
  void note_end(ConcurrentPhase outcome);
  void note_standing_aside();
  void note_return();

  // For the holder of the pause lock.

  std::vector<Report> take();
  /// Once the pause has done its work, and before it releases the world.
  std::vector<Report> take_before(const PauseEvent& pause);
  /// Of all phases so far, the one under way included. The world must be stopped.
  double cpu_seconds();

 private:
  struct UnderWay {
    const char* name;
    Stopwatch stopwatch;
    clockid_t thread_clock;
    double cpu_at_start;
    double helpers_cpu_seconds = 0;
    double seconds_aside = 0;
    std::optional<double> aside_since{};
  };

  double now() const { return clock_.seconds(); }
  double cpu_seconds_of(UnderWay& phase) const;
  void abandon_for(const PauseEvent& pause);

  const HeapClock& clock_;
  std::function<double()> helpers_ = [] { return 0.0; };
  std::optional<UnderWay> under_way_;
  double start_seconds_ = 0;  ///< Of that phase, as reported.
  double ended_cpu_seconds_ = 0;
  std::vector<Report> due_;
};

}  // namespace gclab::detail
