// The safepoint's invariant: from await_blocked() until resume(), the mutator is blocked and cannot leave.
#include <gclab/core/os/safepoint.hpp>

#include "model.hpp"

namespace gclab::simulation {
namespace {

/// Two stoppers take turns under a lock, as in World, to stop a mutator that polls and blocks.
struct MutatorAndStoppers : Model<MutatorAndStoppers, 3> {
  static constexpr int kSteps = 4;
  static constexpr int kPausesEach = 2;

  void thread(unsigned index) { index == 0 ? mutate() : stop(); }

  void mutate() {
    for (int step = 0; step < kSteps; ++step) {
      RL_ASSERT(!in_pause);
      heap.increment();
      const bool blocking_region = rl::rand(3) == 0;
      if (blocking_region || safepoint.stop_requested()) {
        safepoint.block();
        safepoint.unblock();
      }
    }
    safepoint.block();
  }

  void stop() {
    for (int pause = 0; pause < kPausesEach; ++pause) {
      const std::scoped_lock lock{pause_lock};
      safepoint.request_stop();
      safepoint.await_blocked(/*spin_rounds=*/1);
      in_pause = true;
      heap.increment();
      detail::back_off(0);
      in_pause = false;
      safepoint.resume();
    }
  }

  void after() { RL_ASSERT(heap.read() == kSteps + 2 * kPausesEach); }

  detail::SafepointState safepoint;
  std::mutex pause_lock;
  Plain heap;
  bool in_pause = false;
};

TEST(SafepointModel, GivesTheHeapToOneSideAtATime) { EXPECT_EQ(check<MutatorAndStoppers>(), kHolds); }

TEST(SafepointModel, RacesOnTheHeapWithoutRelease) {
  EXPECT_EQ(check<MutatorAndStoppers>({Flaw::kNoRelease, "safepoint.hpp"}), kDataRace);
}

TEST(SafepointModel, RacesOnTheHeapWithoutAcquire) {
  EXPECT_EQ(check<MutatorAndStoppers>({Flaw::kNoAcquire, "safepoint.hpp"}), kDataRace);
}

TEST(SafepointModel, HangsIfNobodyIsWoken) {
  EXPECT_EQ(check<MutatorAndStoppers>({Flaw::kNoUnpark}), kDeadlock);
}

}  // namespace
}  // namespace gclab::simulation
