// The atomics policy on Relacy's simulated memory, and the ways in which a test may weaken it.
//
// Include it last: Relacy defines many standard names as macros.
#pragma once

#include <cstdint>
#include <iostream>

#include <gtest/gtest.h>
#include <relacy/relacy.hpp>

// GoogleTest's macros need the keywords back, and no model allocates.
#undef new
#undef delete

namespace gclab::test {

enum class Weakening : std::uint8_t {
  kNone,
  kSeqCstToAcqRel,
  kAcquireToRelaxed,
  kReleaseToRelaxed,
  kParkWithoutComparing,
  kNoUnpark,
};

/// Relacy constructs the models itself, so check() has no other way to tell them.
inline Weakening weakening_in_force = Weakening::kNone;

/// As a default argument, it makes a failing schedule name the lines of the header under test.
struct Site : rl::debug_info {
  // Clang 14, and so clang-tidy, has no std::source_location.
  Site(const char* in_function = __builtin_FUNCTION(), const char* in_file = __builtin_FILE(),
       unsigned at_line = __builtin_LINE())
      : debug_info{in_function, in_file, at_line} {}
};

template <bool kCanBeWeakened>
class SimulatedAtomics {
 public:
  using Order = rl::memory_order;

  static constexpr Order kRelaxed = rl::mo_relaxed;
  static constexpr Order kAcquire = rl::mo_acquire;
  static constexpr Order kRelease = rl::mo_release;
  static constexpr Order kSeqCst = rl::mo_seq_cst;
  static constexpr unsigned kSpinRounds = 1;

  template <class T>
  class Atomic {
   public:
    Atomic(T value = {}) : cell_{value} {}

    T load(Order order, Site at = {}) const { return cell_.load(weakened(order, kAcquire), at); }
    void store(T value, Order order, Site at = {}) { cell_.store(value, weakened(order, kRelease), at); }
    T exchange(T value, Order order, Site at = {}) { return cell_.exchange(value, weakened(order), at); }
    T fetch_add(T value, Order order, Site at = {}) { return cell_.fetch_add(value, weakened(order), at); }
    T fetch_sub(T value, Order order, Site at = {}) { return cell_.fetch_sub(value, weakened(order), at); }
    T fetch_and(T value, Order order, Site at = {}) { return cell_.fetch_and(value, weakened(order), at); }
    T fetch_or(T value, Order order, Site at = {}) { return cell_.fetch_or(value, weakened(order), at); }

    bool compare_exchange_weak(T& seen, T value, Order success, Order failure, Site at = {}) {
      return cell_.compare_exchange_weak(seen, value, weakened(success), at, weakened(failure), at);
    }
    bool compare_exchange_strong(T& seen, T value, Order success, Order failure, Site at = {}) {
      return cell_.compare_exchange_strong(seen, value, weakened(success), at, weakened(failure), at);
    }

   private:
    friend SimulatedAtomics;
    rl::atomic<T> cell_;
  };

  static void back_off(unsigned /*round*/, Site at = {}) { rl::yield(1, at); }

  /// A futex without Relacy's fences: it compares the newest value, and may wake for no reason.
  static void park(Atomic<std::uint32_t>& word, std::uint32_t expected, Site at = {}) {
    rl::ctx().sched();
    if (word.cell_.debug_value() == expected || has(Weakening::kParkWithoutComparing))
      word.cell_.wait(rl::ctx(), /*is_timed=*/false, /*allow_spurious_wakeup=*/true, at);
  }

  static void unpark_all(Atomic<std::uint32_t>& word, Site at = {}) {
    rl::ctx().sched();
    if (!has(Weakening::kNoUnpark)) word.cell_.wake(rl::ctx(), kEveryThread, at);
  }

 private:
  static constexpr rl::thread_id_t kEveryThread = 64;

  static bool has(Weakening weakening) { return kCanBeWeakened && weakening_in_force == weakening; }

  static Order weakened(Order order, Order below_seq_cst = rl::mo_acq_rel) {
    if (order == kSeqCst && has(Weakening::kSeqCstToAcqRel)) return below_seq_cst;
    if (order == kAcquire && has(Weakening::kAcquireToRelaxed)) return kRelaxed;
    if (order == kRelease && has(Weakening::kReleaseToRelaxed)) return kRelaxed;
    return order;
  }
};

using AtomicsUnderTest = SimulatedAtomics<true>;
/// For the rest of a model, so that a weakened run can fail only through the header under test.
using SoundAtomics = SimulatedAtomics<false>;

/// Ordinary memory: Relacy reports any two accesses that the protocol leaves unordered.
class Plain {
 public:
  int read(Site at = {}) const { return value_(at); }
  void write(int value, Site at = {}) { value_(at) = value; }
  void increment(Site at = {}) { write(read(at) + 1, at); }

 private:
  rl::var<int> value_{0};
};

/// Runs seeded random schedules until one fails. Unless that was the aim, it prints that schedule.
template <class Model>
rl::test_result_e check(Weakening weakening = Weakening::kNone) {
  weakening_in_force = weakening;
  std::ostream nowhere{nullptr};
  rl::test_params parameters;
  parameters.iteration_count = 200'000;
  parameters.progress_stream = &nowhere;
  parameters.output_stream = weakening == Weakening::kNone ? &std::cout : &nowhere;
  rl::simulate<Model>(parameters);
  return parameters.test_result;
}

inline constexpr rl::test_result_e kHolds = rl::test_result_success;
inline constexpr rl::test_result_e kAssertionFails = rl::test_result_user_assert_failed;
inline constexpr rl::test_result_e kDataRace = rl::test_result_data_race;
inline constexpr rl::test_result_e kDeadlock = rl::test_result_deadlock;

}  // namespace gclab::test
