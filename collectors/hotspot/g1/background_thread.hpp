// The thread that takes a cycle through its phases, and refines cards while there are candidates.
//
// Refinement has nothing to gain at other times: the barrier then dirties only cards that lead to young or
// humongous objects, and the next pause must scan those anyway.
#pragma once

#include "cycle.hpp"

namespace gclab::g1 {

class BackgroundThread final : public ConcurrentWork {
 public:
  BackgroundThread(Parts& parts, Cycle& cycle, const Hooks& hooks)
      : parts_{parts}, cycle_{cycle}, hooks_{hooks}, workers_{parts.heap, Workers::Concurrent{}} {}

  void run(Background& background) override;
  void await_requested() override { requests_.await_served(); }

  CycleRequests& requests() { return requests_; }
  /// Any thread.
  void ask_to_refine() {
    should_refine_ = true;
    requests_.wake();
  }

 private:
  using Step = bool (Cycle::*)(Workers&, const Pacer&);

  void run_cycle(Background& background);
  bool run_phase(Pacer& pacer, const char* name, Stage stage, Step step);
  void refine(Background& background);

  Parts& parts_;
  Cycle& cycle_;
  const Hooks& hooks_;
  Workers workers_;
  CycleRequests requests_;
  std::atomic<bool> should_refine_{false};
  Stage phase_ = Stage::kIdle;  ///< The cycle's stage, for while this thread stands aside.
};

}  // namespace gclab::g1
