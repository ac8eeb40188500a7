// The clock of a heap's events, in seconds since it was made. It is the real one unless workers are
// simulated: then it stands still while they take their turns, and moves on by the time that they are
// predicted to take.
#pragma once

#include <atomic>
#include <chrono>
#include <tuple>

#include <gclab/core/base/api.hpp>

namespace gclab::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>{end - start}.count();
}

class GCLAB_API HeapClock {
 public:
  /// Once the collector is built.
  void start() { born_ = Clock::now(); }
  Clock::time_point born() const { return born_; }

  /// Any thread. A simulated worker reads its own.
  double seconds() const;
  /// How far it is behind real time. Relaxed, as is all else here: it changes only in a pause.
  double lag() const { return lag_.load(std::memory_order_relaxed); }

  // In a pause.

  /// While one lasts, only advance() moves the clock. They nest.
  class [[nodiscard]] GCLAB_API Halt {
   public:
    explicit Halt(HeapClock& clock);
    Halt(const Halt&) = delete;
    Halt& operator=(const Halt&) = delete;
    ~Halt();

   private:
    HeapClock& clock_;
    bool is_outermost_;
  };
  void advance(double seconds);
  double advanced() const { return advanced_; }

  /// While the collector is built. If it `counts_work`, the simulation is repeatable: the clock halts for
  /// whole pauses, and policies go by the work that was counted.
  void simulate(bool counts_work) { std::tie(is_simulated_, counts_work_) = std::pair{true, counts_work}; }
  bool is_simulated() const { return is_simulated_; }
  bool counts_work() const { return counts_work_; }

 private:
  static constexpr double kRunning = -1;

  Clock::time_point born_ = Clock::now();
  std::atomic<double> halted_at_{kRunning};
  std::atomic<double> lag_{0};
  double advanced_ = 0;
  bool is_simulated_ = false;
  bool counts_work_ = false;
};

}  // namespace gclab::detail
