// The measured part of a job: what it cost, and the collections inside it.
//
// Invariant: a pause counts if and only if it began while the window was open, and collected. A phase or a
// stall must also have ended by the closing.
#pragma once

#include <cstdint>
#include <optional>

#include <gclab/bench/run/event_spool.hpp>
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
  std::optional<CollectionEvent> last_collection;
};

/// Open from construction to close().
class Window final : private EventSink {
 public:
  /// The spool gets the events that count, with times from the opening and no skipped collection.
  explicit Window(Heap& heap, EventSpool* spool = nullptr);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override;

  /// Call it once. A pause that another thread has under way is left out.
  Measurement close();

 private:
  void on_pause(const PauseEvent& pause) override;
  void on_phase_end(const ConcurrentPhase& phase) override;
  void on_stall(const StallEvent& stall) override;
  /// Takes a phase or a stall, if it began in the window.
  template <class Event>
  void keep(Event event);
  std::vector<Metric> gains() const;
  void sample_metrics();

  Heap& heap_;
  const Measurement at_opening_;
  EventSpool* spool_;
  Totals totals_;
  std::optional<CollectionEvent> last_collection_;
  bool open_ = true;
};

}  // namespace gclab::bench
