// Runs a concurrent phase in steps, with room for pauses between them.
#pragma once

#include <chrono>
#include <thread>

#include <gclab/collectors/cms/cycle.hpp>

namespace gclab::cms {

class Pacer {
 public:
  Pacer(Cycle& cycle, Background& background) : cycle_{cycle}, background_{background} {}

  Background& background() const { return background_; }

  /// False once a full collection has taken over, or the heap is being destroyed.
  bool goes_on() const { return cycle_.stage != Stage::kIdle && !background_.ending().stop_requested(); }
  /// A step asks this every few microseconds, once it has made some progress. Any of its workers may.
  bool must_yield() const {
    return background_.pause_wanted() || background_.ending().stop_requested() || cycle_.hooks.between_steps;
  }

  /// Calls `step` until it says that it is done. False if the cycle ended first.
  bool repeat(FunctionRef<bool()> step) {
    while (goes_on()) {
      if (step()) return true;
      yield({});
    }
    return false;
  }

  void yield(std::chrono::microseconds nap) {
    background_.stand_aside([&, stage = cycle_.stage] {
      if (cycle_.hooks.between_steps) cycle_.hooks.between_steps(stage);
      std::this_thread::sleep_for(nap);
    });
  }

 private:
  Cycle& cycle_;
  Background& background_;
};

}  // namespace gclab::cms
