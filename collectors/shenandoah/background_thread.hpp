// Runs the stages of cycles beside the mutators, and between cycles marks the old regions.
#pragma once

#include "cycle.hpp"
#include "shenandoah.hpp"

namespace gclab::shenandoah {

class BackgroundThread final : public ConcurrentWork {
 public:
  BackgroundThread(Parts& parts, Cycle& cycle, Hooks hooks)
      : parts_{parts}, cycle_{cycle}, hooks_{std::move(hooks)}, workers_{parts.heap, Workers::Concurrent{}} {}

  void run(Background& background) override;
  void await_requested() override { parts_.pacing.requests().await_served(); }

 private:
  using Clock = Pacing::Clock;

  bool runs_back_to_back() const { return parts_.flags.is_aggressive() && !parts_.flags.is_passive(); }
  void sleep(Background& background) const;
  bool wants_cycle() const;
  bool run_stage(Background& background);
  void mark_briefly(Background& background);
  void end_stage(Background& background);

  Parts& parts_;
  Cycle& cycle_;
  const Hooks hooks_;
  Workers workers_;
  unsigned failed_tries_ = 0;  ///< To end a marking.
  Pacing::Time cycle_start_;
  /// Until then no young cycle interrupts the old marking, which might otherwise never end.
  Pacing::Time old_turn_end_;
  /// Until then none starts for its own sake. Verification makes pauses long, and mutators need time too.
  Pacing::Time rest_end_;
  Clock::duration paused_{};  ///< In this cycle.
};

}  // namespace gclab::shenandoah
