// The handshake between one mutator and whoever stops the world. One stopper at a time.
//
// Invariant: from await_blocked() until resume(), the mutator is blocked and cannot leave. Both sides
// change one word by read-modify-write, so there is no store-load race to reason about.
#pragma once

#include <gclab/core/detail/waiting.hpp>

namespace gclab::detail {

class SafepointState {
 public:
  // The mutator's side.

  /// Relaxed: a poll that misses the request only answers it later.
  bool stop_requested() const { return (word_.load(std::memory_order_relaxed) & kStop) != 0; }

  void block() {
    // Release, paired with await_blocked(): the collector sees every store and root of this mutator.
    if ((word_.fetch_or(kBlocked, std::memory_order_release) & kStop) != 0) unpark_all(word_);
  }

  void unblock() {
    std::uint32_t seen = word_.load(std::memory_order_relaxed);
    while (true) {
      if ((seen & kStop) == 0) {
        // Acquire, paired with resume(): the mutator sees the moved objects.
        if (word_.compare_exchange_weak(seen, 0, std::memory_order_acquire, std::memory_order_relaxed))
          return;
      } else if (word_.compare_exchange_weak(seen, seen | kParked, std::memory_order_relaxed,
                                             std::memory_order_relaxed)) {
        park(word_, seen | kParked);
        seen = word_.load(std::memory_order_relaxed);
      }
    }
  }

  // The stopper's side.

  void request_stop() { word_.fetch_or(kStop, std::memory_order_relaxed); }

  void await_blocked(unsigned spin_rounds = kSpinRounds) {
    for (unsigned round = 0;; ++round) {
      const std::uint32_t seen = word_.load(std::memory_order_acquire);
      if ((seen & kBlocked) != 0) return;
      if (round < spin_rounds) {
        back_off(round);
      } else {
        park(word_, seen);
      }
    }
  }

  /// A mutator that sat out the pause in a blocking region costs no system call.
  void resume() {
    if ((word_.exchange(kBlocked, std::memory_order_release) & kParked) != 0) unpark_all(word_);
  }

 private:
  static constexpr std::uint32_t kStop = 1;
  static constexpr std::uint32_t kBlocked = 2;
  static constexpr std::uint32_t kParked = 4;

  std::atomic<std::uint32_t> word_{0};
};

}  // namespace gclab::detail
