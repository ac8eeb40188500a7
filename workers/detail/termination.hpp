// Decides when a parallel trace is over, by counting the busy workers and not the arrived ones. So any
// worker but one may be late, absent, or run after the others have left.
//
// Invariant: a worker is counted from before it claims or steals until its own queues are empty. Hence,
// once the roots are claimed, no work exists when the count is zero. The count and the sleepers' bit share
// one word, so a worker cannot fall asleep unseen by the last one out.
#pragma once

#include <cstddef>
#include <optional>

#include <gclab/core/os/simulator.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

class Termination {
 public:
  explicit Termination(std::size_t root_tasks) : root_tasks_{root_tasks} {}

  /// Relaxed: what a worker then claims or steals comes with its own ordering.
  void enter() {
    note_shared_write(&word_, kName);
    word_.fetch_add(1, std::memory_order_relaxed);
  }

  /// Release, paired with alone(): whoever sees this claim also sees the claimant counted as busy.
  std::optional<std::size_t> claim_root() {
    take_turn();
    note_shared_write(&next_root_task_, "the next task's number");
    const std::size_t task = next_root_task_.fetch_add(1, std::memory_order_release);
    return task < root_tasks_ ? std::optional{task} : std::nullopt;
  }

  /// Acquire, paired with leave(): a worker that finds itself the only one sees all that the others did.
  std::uint32_t busy() const {
    note_shared_read(&word_, kName);
    return word_.load(std::memory_order_acquire) & ~kParked;
  }

  /// For a counted worker that has seen its own deque empty: no other has work, or can get any before this
  /// one shares. The count must be read after the roots; reading it first as well is only a short cut.
  bool alone() const {
    return busy() == 1 && next_root_task_.load(std::memory_order_acquire) >= root_tasks_ && busy() == 1;
  }

  /// For a worker that has run out of work, and does not wait for more. True if it was the last.
  bool leave() {
    note_shared_write(&word_, kName);
    take_turn();
    if ((word_.fetch_sub(1, std::memory_order_release) & ~kParked) != 1) return false;
    wake_sleepers();
    return true;
  }

  /// For one that does, and has found no root left to claim. True when the trace is over; false when
  /// `work_in_sight()`, and then the worker is counted again. It sleeps unless `keeps_spinning(round)`.
  template <class KeepsSpinning, class WorkInSight>
  bool offer(KeepsSpinning keeps_spinning, WorkInSight work_in_sight) {
    if (leave()) return true;
    for (unsigned round = 0;; ++round) {
      std::uint32_t seen = word_.load(std::memory_order_relaxed);
      if ((seen & ~kParked) == 0) return true;
      if (work_in_sight()) {
        enter();
        return false;
      }
      if (keeps_spinning(round)) {
        back_off(round);
      } else if (word_.compare_exchange_strong(seen, seen | kParked, std::memory_order_relaxed,
                                               std::memory_order_relaxed)) {
        park(word_, seen | kParked);
        round = 0;
      }
    }
  }

  /// A worker with tasks on offer calls this again and again, so a sleeper that one call misses costs a
  /// little parallelism and nothing else.
  void wake_sleepers() {
    if ((word_.load(std::memory_order_relaxed) & kParked) == 0) return;
    word_.fetch_and(~kParked, std::memory_order_relaxed);
    unpark_all(word_);
  }

 private:
  static constexpr const char* kName = "the count of busy workers";
  static constexpr std::uint32_t kParked = 1U << 31;

  std::size_t root_tasks_;
  alignas(64) std::atomic<std::uint32_t> word_{0};
  alignas(64) std::atomic<std::size_t> next_root_task_{0};
};

}  // namespace gclab::detail
