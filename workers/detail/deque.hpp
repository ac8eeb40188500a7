// A fixed-size work-stealing deque (Chase and Lev, SPAA 2005). The owner pushes and pops at the bottom,
// and any thread steals from the top.
//
// Invariant: every pushed task is returned exactly once. The orders follow Lê et al. (PPoPP 2013), with
// seq_cst operations in place of their fences, which ThreadSanitizer does not understand.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

namespace gclab::detail {

template <std::int64_t kCapacity>
class Deque {
 public:
  /// Exact for the owner when it is zero, since only the owner adds. Acquire, paired with steal(): an
  /// owner that sees its task gone also sees that the thief had counted itself busy.
  std::size_t size() const {
    const std::int64_t top = top_.load(std::memory_order_acquire);
    return static_cast<std::size_t>(std::max<std::int64_t>(0, bottom_.load(std::memory_order_relaxed) - top));
  }

  /// False if full.
  bool push(std::uint64_t task) {
    const std::int64_t bottom = bottom_.load(std::memory_order_relaxed);
    // Acquire, paired with steal(): the thief has read the cell that is about to be reused.
    if (bottom - top_.load(std::memory_order_acquire) >= kCapacity) return false;
    cell(bottom).store(task, std::memory_order_relaxed);
    // Release, paired with steal(): publishes the cell, and the object that the task points into.
    bottom_.store(bottom + 1, std::memory_order_release);
    return true;
  }

  std::optional<std::uint64_t> pop() {
    const std::int64_t bottom = bottom_.load(std::memory_order_relaxed) - 1;
    // Both seq_cst, against steal(): if the load overtook the store, owner and thief could take one task.
    bottom_.store(bottom, std::memory_order_seq_cst);
    std::int64_t top = top_.load(std::memory_order_seq_cst);
    if (top < bottom) return cell(bottom).load(std::memory_order_relaxed);

    // Acquire on failure, as in size(): the owner may next count itself idle, and must not overtake the
    // thief.
    const bool won_last =
        top == bottom &&
        top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst, std::memory_order_acquire);
    bottom_.store(bottom + 1, std::memory_order_release);
    if (!won_last) return std::nullopt;
    return cell(bottom).load(std::memory_order_relaxed);
  }

  /// Nothing if empty, or if another thread took the task first.
  std::optional<std::uint64_t> steal() {
    std::int64_t top = top_.load(std::memory_order_seq_cst);
    if (top >= bottom_.load(std::memory_order_seq_cst)) return std::nullopt;
    const std::uint64_t task = cell(top).load(std::memory_order_relaxed);
    if (!top_.compare_exchange_strong(top, top + 1, std::memory_order_seq_cst, std::memory_order_relaxed))
      return std::nullopt;
    return task;
  }

 private:
  std::atomic<std::uint64_t>& cell(std::int64_t index) {
    return cells_[static_cast<std::size_t>(index) % kCapacity];
  }

  alignas(64) std::atomic<std::int64_t> top_{0};
  alignas(64) std::atomic<std::int64_t> bottom_{0};
  alignas(64) std::array<std::atomic<std::uint64_t>, kCapacity> cells_;
};

}  // namespace gclab::detail
