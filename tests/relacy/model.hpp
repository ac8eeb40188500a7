// What a model needs: plain memory that Relacy watches, a run over many schedules, and a planted weakness.
#pragma once

#include <deque>
#include <iostream>
#include <string_view>

#include <gtest/gtest.h>
#include <relacy/relacy.hpp>

#include "stand_ins.hpp"

// Relacy defines these for code that was written for it.
#undef new
#undef delete
#undef free
#undef memory_order_relaxed
#undef memory_order_acquire
#undef memory_order_release
#undef memory_order_acq_rel
#undef memory_order_seq_cst

namespace gclab::simulation {

enum class Flaw : std::uint8_t {
  kNone,
  kNoSeqCst,
  kNoAcquire,
  kNoRelease,
  kNoAtomicity,  ///< A read-modify-write is a load and then a store.
  kParkWithoutComparing,
  kNoUnpark,
};

/// A flaw in one file. The rest stay sound, so a model can fail only through that one.
struct Weakening {
  Flaw flaw = Flaw::kNone;
  std::string_view file;
};

void weaken(Weakening weakening);

inline rl::debug_info info(Site at) { return {at.function, at.file, at.line}; }

struct Lock {
  const void* address;
  rl::mutex mutex;
};

/// Its location holds the newest value too, for the code that reads it plainly.
struct Cell {
  Location location;
  rl::atomic<Bits> value;

  Bits newest() const {
    Bits bits = 0;
    std::memcpy(&bits, location.address, location.size);
    return bits;
  }
  void write_through() {
    const Bits bits = value.debug_value();
    std::memcpy(location.address, &bits, location.size);
  }
};

/// The simulated locations of one schedule.
struct Memory {
  std::deque<Cell> cells;
  std::deque<Lock> locks;
};

void use(Memory* simulated);

template <class Derived, rl::thread_id_t kThreads>
struct Model : rl::test_suite<Derived, kThreads> {
  static constexpr rl::iteration_t kSchedules = 200'000;

  Model() { use(&memory); }

  Memory memory;
};

/// For memory that the code under test reaches through atomic_ref. Outside the model's threads.
template <class T>
void simulate(T& cell, T value = {}) {
  cell = value;
  simulate(Location{&cell, sizeof cell});
}

/// Ordinary memory: Relacy reports any two accesses that the protocol leaves unordered.
class Plain {
 public:
  int read(Site at = {}) const { return value_(info(at)); }
  void write(int value, Site at = {}) { value_(info(at)) = value; }
  void increment(Site at = {}) { write(read(at) + 1, at); }

 private:
  rl::var<int> value_{0};
};

/// Runs seeded random schedules until one fails. Unless that was the aim, it prints that schedule.
template <class Tested>
rl::test_result_e check(Weakening weakening = {}, bool expects_failure = false) {
  weaken(weakening);
  std::ostream nowhere{nullptr};
  rl::test_params parameters;
  parameters.iteration_count = Tested::kSchedules;
  parameters.progress_stream = &nowhere;
  parameters.output_stream = weakening.flaw == Flaw::kNone && !expects_failure ? &std::cout : &nowhere;
  rl::simulate<Tested>(parameters);
  use(nullptr);
  return parameters.test_result;
}

inline constexpr rl::test_result_e kHolds = rl::test_result_success;
inline constexpr rl::test_result_e kAssertionFails = rl::test_result_user_assert_failed;
inline constexpr rl::test_result_e kDataRace = rl::test_result_data_race;
inline constexpr rl::test_result_e kDeadlock = rl::test_result_deadlock;

}  // namespace gclab::simulation
