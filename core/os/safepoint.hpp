// The protocol between one mutator and whoever stops it, or asks it for a handshake. One of those at a time.
//
// Invariant: from await_blocked() until resume(), the mutator is blocked and cannot leave. Both sides
// change one word by read-modify-write, so there is no store-load race to reason about.
#pragma once

#include <memory>

#include <gclab/core/os/native_stack.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

class SafepointState {
 public:
  /// For a mutator whose roots are conservative. It scans that each time that it blocks.
  void keep_stack(Span heap) { stack_ = std::make_unique<NativeStack>(heap); }
  NativeStack* stack() const { return stack_.get(); }

  // The mutator's side.

  /// While the mutator runs, that is not zero exactly if stop_requested().
  const std::uint32_t* word() const { return Address::of(&word_).as<std::uint32_t>(); }
  /// Relaxed: a poll that misses the request only answers it later.
  bool stop_requested() const { return (word_.load(std::memory_order_relaxed) & (kStop | kAsked)) != 0; }

  /// Acquire, paired with ask(): the mutator sees what it is asked to do.
  bool is_asked() const { return (word_.load(std::memory_order_acquire) & kAsked) != 0; }
  void answer() {
    // Release, paired with await_answer(): the asker sees what was done.
    word_.fetch_and(~kAsked, std::memory_order_release);
    unpark_all(word_);
  }

  void block() {
    if (stack_) stack_->scan();
    // Release, paired with await_blocked(): the collector sees every store and root of this mutator.
    if ((word_.fetch_or(kBlocked, std::memory_order_release) & (kStop | kAsked)) != 0) unpark_all(word_);
  }

  void unblock() {
    std::uint32_t seen = word_.load(std::memory_order_relaxed);
    while (true) {
      if ((seen & kStop) == 0) {
        // Acquire, paired with resume(): the mutator sees the moved objects.
        if (word_.compare_exchange_weak(seen, seen & kAsked, std::memory_order_acquire,
                                        std::memory_order_relaxed))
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
    await([](std::uint32_t seen) { return (seen & kBlocked) != 0; }, spin_rounds);
  }

  void ask() { word_.fetch_or(kAsked, std::memory_order_release); }
  /// False if the mutator is blocked, and now stopped: the caller answers for it, and then calls resume().
  bool await_answer(unsigned spin_rounds = kSpinRounds) {
    while (true) {
      std::uint32_t seen = await([](std::uint32_t word) { return word != kAsked; }, spin_rounds);
      if ((seen & kAsked) == 0) return true;
      // Acquire, paired with block(): the mutator may have run and blocked again since that load.
      if (word_.compare_exchange_weak(seen, seen | kStop, std::memory_order_acquire,
                                      std::memory_order_relaxed))
        return false;
    }
  }

  /// A mutator that sat out the pause in a blocking region costs no system call. True if it did not, and had
  /// gone to sleep. With `asks`, it finds a handshake waiting as soon as it runs.
  bool resume(bool asks = false, void (&wake)(std::atomic<std::uint32_t>&) = unpark_all) {
    const std::uint32_t seen = word_.exchange(asks ? kBlocked | kAsked : kBlocked, std::memory_order_release);
    if ((seen & kParked) != 0) wake(word_);
    return (seen & kParked) != 0;
  }

 private:
  static constexpr std::uint32_t kStop = 1;
  static constexpr std::uint32_t kBlocked = 2;
  static constexpr std::uint32_t kParked = 4;
  static constexpr std::uint32_t kAsked = 8;

  template <class Predicate>
  std::uint32_t await(Predicate done, unsigned spin_rounds) {
    for (unsigned round = 0;; ++round) {
      const std::uint32_t seen = word_.load(std::memory_order_acquire);
      if (done(seen)) return seen;
      round < spin_rounds ? back_off(round) : park(word_, seen);
    }
  }

  std::atomic<std::uint32_t> word_{0};
  std::unique_ptr<NativeStack> stack_;  ///< Not in the Mutator, where a scan would find the heap's address.
};

}  // namespace gclab::detail
