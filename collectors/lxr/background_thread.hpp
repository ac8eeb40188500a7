// What LXR does between pauses: it reclaims, and only then marks. Each phase ends with the next pause.
#pragma once

#include "cycle.hpp"
#include "lxr.hpp"

namespace gclab::lxr {

class BackgroundThread final : public ConcurrentWork {
 public:
  BackgroundThread(HeapContext& context, Reclaimer& reclaimer, Cycle& cycle, Hooks hooks)
      : workers_{context, Workers::Concurrent{}},
        reclaimer_{reclaimer},
        cycle_{cycle},
        hooks_{std::move(hooks)} {}

  /// `ends_cycle`: it has ended a trace that the concurrent workers had all but finished.
  void note_pause(bool ends_cycle) {
    ++pauses_;
    is_ending_cycle_ |= ends_cycle;
    wake();
  }
  /// It has yet to report the end of a cycle, which the start of another would cut short.
  bool is_ending_cycle() const { return is_ending_cycle_; }
  /// Any thread.
  void wake() { requests_.wake(); }

  void run(Background& background) override {
    background.count_helpers([this] { return workers_.take_helpers_cpu_seconds(); });
    while (!background.ending().stop_requested()) {
      if (reclaimer_.has_work() || is_ending_cycle()) {
        run_phase(background, "reclaim", is_ending_cycle(), [this](const Pacer& pacer) {
          return reclaimer_.step(workers_, [&] { return pacer.must_yield(); });
        });
      } else if (cycle_.has_work()) {
        run_phase(background, "mark", false,
                  [this](const Pacer& pacer) { return cycle_.step(workers_, pacer); });
      } else {
        background.stand_aside([&] { requests_.sleep(background.ending(), std::chrono::hours{24}); });
      }
    }
  }
  /// An explicit collection has done all in its pause.
  void await_requested() override {}

 private:
  void run_phase(Background& background, const char* name, bool ends_cycle,
                 FunctionRef<bool(const Pacer&)> step) {
    std::function<void()> between_steps;
    if (hooks_.allows_step) between_steps = [] { std::this_thread::yield(); };
    Pacer pacer{background, [this, seen = pauses_] { return pauses_ == seen; }, between_steps};
    background.run_phase(name, [&](ConcurrentPhase& phase) {
      pacer.repeat([&] { return (!hooks_.allows_step || hooks_.allows_step(name)) && step(pacer); });
      // The pause that cuts it short finishes its sweep.
      phase.completes_cycle = ends_cycle;
      if (ends_cycle) is_ending_cycle_ = false;
    });
  }

  Workers workers_;
  Reclaimer& reclaimer_;
  Cycle& cycle_;
  const Hooks hooks_;
  CycleRequests requests_;
  std::uint64_t pauses_ = 0;
  bool is_ending_cycle_ = false;
};

}  // namespace gclab::lxr
