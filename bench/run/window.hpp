// The measured part of a job: what it cost, and the collections inside it.
//
// Invariant: it opens and closes with the world stopped, so a pause lies wholly inside or outside. A phase or
// a stall is an event of it only if that holds for it too, but a phase's CPU time is cut at the edges.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <gclab/bench/run/event_spool.hpp>
#include <gclab/bench/run/hardware_counters.hpp>
#include <gclab/bench/run/totals.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench {

struct Measurement {
  double wall_seconds = 0;
  double cpu_seconds = 0;  ///< Of the whole process.
  std::int64_t page_faults = 0;
  std::int64_t involuntary_switches = 0;
  Bytes peak_rss;  ///< Since the process started.
  Totals totals;
  std::vector<Metric> metrics;  ///< What each has gained.
  HardwareCounts hardware;
  std::optional<CollectionEvent> last_collection;
};

/// Of a living process, by its name in /proc. Not getrusage's, which starts from the peak of whichever
/// process launched it. Zero without /proc.
Bytes peak_rss(const std::string& process = "self");

/// Open from construction to close(). Both are safepoints of the mutator, on whose thread it is used.
class Window final : private EventSink {
 public:
  /// The spool gets the events that count, with times from the opening and no skipped collection.
  /// For the counters, the mutators are this thread and those that it starts. Only one window of a heap can
  /// count at a time.
  explicit Window(Mutator& mutator, EventSpool* spool = nullptr,
                  std::span<const CountedEvent> counted = hardware_events());
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override;

  /// Call it once.
  Measurement close();

 private:
  void on_pause(const PauseEvent& pause) override;
  void on_phase_end(const ConcurrentPhase& phase) override;
  void on_stall(const StallEvent& stall) override;
  void stop_listening(const detail::Standstill& standstill);
  /// Takes a phase or a stall, if it began in the window.
  template <class Event>
  void keep(Event event);
  std::vector<Metric> gains() const;
  void sample_metrics();

  Mutator& mutator_;
  Heap& heap_ = mutator_.heap();
  EventSpool* spool_;
  HardwareCounters counters_;
  Measurement at_opening_;
  Bytes allocated_before_;
  double concurrent_cpu_seconds_before_ = 0;
  Totals totals_;
  std::optional<CollectionEvent> last_collection_;
  bool watches_pauses_ = false;
  bool open_ = true;
};

}  // namespace gclab::bench
