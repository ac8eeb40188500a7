// The thread that waits for a trigger and takes a cycle through its phases.
#pragma once

#include "cycle.hpp"
#include "trigger.hpp"

namespace gclab::cms {

class BackgroundThread final : public ConcurrentWork {
 public:
  BackgroundThread(HeapContext& heap, Cycle& cycle, SerialPolicy& policy)
      : cycle_{cycle}, policy_{policy}, trigger_{heap.flags}, workers_{heap, Workers::Concurrent{}} {}

  void run(Background& background) override;
  void await_requested() override { cycle_.requests.await_served(); }

  // In a pause.

  void note_young_collection(double now) { trigger_.note_young_collection(now, cycle_.space.allocated()); }
  /// Asking here spares the thread a wake-up after most young collections.
  void wake_if_due(double now);

 private:
  const char* reason_to_start(double now) const;
  std::chrono::milliseconds longest_sleep() const;
  void run_cycle(Pacer& pacer);
  bool run_initial_mark(Background& background);
  bool run_remark(Pacer& pacer);
  bool run_phase(Pacer& pacer, Stage stage, FunctionRef<bool()> work);
  void resize();

  Cycle& cycle_;
  SerialPolicy& policy_;
  Trigger trigger_;
  Workers workers_;
  Stage phase_ = Stage::kIdle;  ///< The cycle's stage, for while this thread stands aside.
  Interval initial_mark_;       ///< The pauses of the cycle under way.
  Interval remark_;
  SizingReport decided_;  ///< In the phase under way.
};

}  // namespace gclab::cms
