// The atomics policy of the lock-free protocols. They are templates over it so that the model checker
// in tests/relacy can run the very same headers on simulated memory.
#pragma once

#include <atomic>
#include <cstdint>

#include <gclab/core/api.hpp>

namespace gclab::detail {

struct GCLAB_API HardwareAtomics {
  template <class T>
  using Atomic = std::atomic<T>;

  static constexpr std::memory_order kRelaxed = std::memory_order_relaxed;
  static constexpr std::memory_order kAcquire = std::memory_order_acquire;
  static constexpr std::memory_order kRelease = std::memory_order_release;
  static constexpr std::memory_order kAcqRel = std::memory_order_acq_rel;
  static constexpr std::memory_order kSeqCst = std::memory_order_seq_cst;

  /// How many rounds of back_off() a waiter spends before it parks: some tens of microseconds,
  /// which is what waking it would cost.
  static constexpr unsigned kSpinRounds = 96;

  /// Spins in the early rounds, and later yields to whichever thread is being waited for.
  static void back_off(unsigned round);
  /// Sleeps if the word still holds `expected`. May return for no reason, and orders nothing.
  static void park(Atomic<std::uint32_t>& word, std::uint32_t expected);
  static void unpark_all(Atomic<std::uint32_t>& word);
};

}  // namespace gclab::detail
