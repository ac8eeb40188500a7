// The measured part of a job: what it cost, and the collections inside it.
//
// Invariant: a pause counts if and only if it began while the window was open.
#pragma once

#include <cstdint>
#include <vector>

#include <gclab/gclab.hpp>

namespace gclab::bench {

struct Measurement {
  double wall_seconds = 0;
  double cpu_seconds = 0;  ///< Of the whole process.
  std::int64_t page_faults = 0;
  std::int64_t involuntary_switches = 0;
  Bytes peak_rss;  ///< Since the process started.
  /// Those that collected, with no skipped collection. Their times count from the window's opening.
  std::vector<PauseEvent> pauses;
  std::vector<ConcurrentPhase> phases;  ///< Those that began and ended inside.
  std::uint64_t archived_objects = 0;   ///< Live, though no collection counts them.
};

/// Open from construction to close().
class Window final : private EventSink {
 public:
  explicit Window(Heap& heap);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window() override;

  /// Call it once. A pause that another thread has under way is left out.
  Measurement close();

 private:
  void on_pause(const PauseEvent& pause) override;
  void on_phase_end(const ConcurrentPhase& phase) override;

  Heap& heap_;
  const Measurement at_opening_;
  std::vector<PauseEvent> pauses_;
  std::vector<ConcurrentPhase> phases_;
  bool open_ = true;
};

}  // namespace gclab::bench
