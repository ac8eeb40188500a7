// Runs a concurrent phase in steps, with room for pauses between them.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include <gclab/core/plugin/background.hpp>

namespace gclab {

class Pacer {
 public:
  /// `between_steps` is for tests. It makes every step as short as it can be, and is called after each, where
  /// a pause may run.
  Pacer(Background& background, std::function<bool()> cycle_goes_on, std::function<void()> between_steps = {})
      : background_{background},
        cycle_goes_on_{std::move(cycle_goes_on)},
        between_steps_{std::move(between_steps)} {}

  Background& background() const { return background_; }

  /// False once a full collection has taken over, or the heap is being destroyed.
  bool goes_on() const { return cycle_goes_on_() && !background_.ending().stop_requested(); }
  /// A step asks this every few microseconds, once it has made some progress. Any of its workers may.
  bool must_yield() const {
    return background_.pause_wanted() || background_.ending().stop_requested() ||
           (is_interrupted_ && is_interrupted_()) || between_steps_;
  }
  /// One that must also yield while `condition()` holds.
  Pacer interrupted_by(std::function<bool()> condition) const {
    Pacer copy = *this;
    copy.is_interrupted_ = std::move(condition);
    return copy;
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
    background_.stand_aside([&] {
      if (between_steps_) between_steps_();
      std::this_thread::sleep_for(nap);
    });
  }

 private:
  Background& background_;
  std::function<bool()> cycle_goes_on_;
  std::function<void()> between_steps_;
  std::function<bool()> is_interrupted_;
};

}  // namespace gclab
