// Lets a gang's threads into a job, and tells the caller when all who came have left.
//
// The first to leave shuts the door, because by then every task has been claimed. So the caller never waits
// for a thread that has not woken, and no thread enters one job twice.
#pragma once

#include <cstdint>

namespace gclab::detail {

template <class Atomics>
class Attendance {
 public:
  // The caller's side.

  void open() {
    // Release, paired with try_enter(): publishes the job.
    door_.store(kOpen, Atomics::kRelease);
    call();
  }

  /// Release, paired with await_call(): whoever hears it sees the open door, or the order to quit.
  void call() {
    calls_.fetch_add(1, Atomics::kRelease);
    Atomics::unpark_all(calls_);
  }

  /// Acquire, paired with leave(): the caller sees all the work.
  void await_all_left(unsigned spin_rounds) {
    await(door_, spin_rounds, [](std::uint32_t door) { return door == 0; });
  }

  // The workers' side.

  /// Returns the number of calls so far, once it differs from `heard`.
  std::uint32_t await_call(std::uint32_t heard, unsigned spin_rounds) {
    return await(calls_, spin_rounds, [heard](std::uint32_t calls) { return calls != heard; });
  }

  bool try_enter() {
    std::uint32_t door = door_.load(Atomics::kRelaxed);
    while ((door & kOpen) != 0) {
      if (door_.compare_exchange_weak(door, door + 1, Atomics::kAcquire, Atomics::kRelaxed)) return true;
    }
    return false;
  }

  void leave() {
    door_.fetch_and(~kOpen, Atomics::kRelaxed);
    if (door_.fetch_sub(1, Atomics::kRelease) == 1) Atomics::unpark_all(door_);
  }

 private:
  using Word = typename Atomics::template Atomic<std::uint32_t>;
  static constexpr std::uint32_t kOpen = 1U << 31;

  template <class Predicate>
  static std::uint32_t await(Word& word, unsigned spin_rounds, Predicate done) {
    for (unsigned round = 0;; ++round) {
      const std::uint32_t seen = word.load(Atomics::kAcquire);
      if (done(seen)) return seen;
      if (round < spin_rounds) {
        Atomics::back_off(round);
      } else {
        Atomics::park(word, seen);
      }
    }
  }

  alignas(64) Word calls_{0};
  alignas(64) Word door_{0};  ///< kOpen, and the number inside.
};

}  // namespace gclab::detail
