// A mutex that a thread can take again and again for a long job, without starving those who need it once.
#pragma once

#include <atomic>
#include <mutex>

#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

class CourteousMutex {
 public:
  void lock() {
    if (mutex_.try_lock()) return;
    waiting_.fetch_add(1, std::memory_order_relaxed);
    mutex_.lock();
    waiting_.fetch_sub(1, std::memory_order_relaxed);
  }
  void unlock() { mutex_.unlock(); }

  /// For each piece of the long job: lets those who wait go first, unless more of them keep coming.
  [[nodiscard]] std::unique_lock<CourteousMutex> lock_last() {
    for (unsigned round = 0; round < 4 * kSpinRounds && waiting_.load(std::memory_order_relaxed) != 0;
         ++round)
      back_off(round);
    return std::unique_lock{*this};
  }

 private:
  std::mutex mutex_;
  std::atomic<unsigned> waiting_{0};  ///< Relaxed: it is only a hint.
};

}  // namespace gclab::detail
