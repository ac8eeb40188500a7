// Lets a gang's threads into a job, and tells the caller when all who came have left.
//
// The first to leave shuts the door, because by then every task has been claimed. So the caller never waits
// for a thread that has not woken, and no thread enters one job twice. A thread that the last job did not
// invite sleeps on a word of its own, so that later jobs do not wake it.
#pragma once

#include <gclab/core/os/simulator.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

class Attendance {
 public:
  // The caller's side.

  /// Invites the workers below that number.
  void open(unsigned workers) {
    note_shared_write(&door_, kDoor);
    // Release, paired with try_enter(): publishes the job.
    door_.store(workers << kInvitedShift, std::memory_order_release);
    call(workers);
  }

  void dismiss() { call(kDismissed); }

  /// Acquire, paired with leave(): the caller sees all the work.
  void await_all_left(unsigned spin_rounds) {
    await(door_, spin_rounds, [](std::uint32_t door) { return door == 0; });
  }

  // The workers' side.

  /// Waits until the number of calls differs from `heard`, and updates it. False once dismissed.
  bool await_call(unsigned worker, std::uint32_t& heard, unsigned spin_rounds) {
    await(on_duty_, 0, [worker](std::uint32_t on_duty) { return worker < on_duty; });
    heard = await(calls_, spin_rounds, [heard](std::uint32_t calls) { return calls != heard; });
    return on_duty_.load(std::memory_order_relaxed) != kDismissed;
  }

  bool try_enter(unsigned worker) {
    std::uint32_t door = door_.load(std::memory_order_relaxed);
    while (worker < door >> kInvitedShift) {
      note_shared_write(&door_, kDoor);
      if (door_.compare_exchange_weak(door, door + 1, std::memory_order_acquire, std::memory_order_relaxed))
        return true;
    }
    return false;
  }

  void leave() {
    note_shared_write(&door_, kDoor);
    take_turn();
    door_.fetch_and((1U << kInvitedShift) - 1, std::memory_order_relaxed);
    if (door_.fetch_sub(1, std::memory_order_release) == 1) unpark_all(door_);
  }

 private:
  using Word = std::atomic<std::uint32_t>;
  static constexpr const char* kDoor = "the count of workers in a phase";
  static constexpr unsigned kInvitedShift = 16;
  static constexpr std::uint32_t kDismissed = ~0U;

  void call(std::uint32_t on_duty) {
    if (on_duty_.load(std::memory_order_relaxed) != on_duty) {
      on_duty_.store(on_duty, std::memory_order_relaxed);
      unpark_all(on_duty_);
    }
    // Release, paired with await_call(): whoever hears it sees the open door, or the dismissal.
    calls_.fetch_add(1, std::memory_order_release);
    unpark_all(calls_);
  }

  template <class Predicate>
  static std::uint32_t await(Word& word, unsigned spin_rounds, Predicate done) {
    for (unsigned round = 0;; ++round) {
      const std::uint32_t seen = word.load(std::memory_order_acquire);
      if (done(seen)) return seen;
      if (round < spin_rounds) {
        back_off(round);
      } else {
        park(word, seen);
      }
    }
  }

  alignas(64) Word calls_{0};
  Word on_duty_{0};
  /// How many are invited, which is none once it is shut; and how many are inside.
  alignas(64) Word door_{0};
};

}  // namespace gclab::detail
