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

/// A handshake's work runs once, on either side, while the mutator does nothing else.
struct Handshakes : Model<Handshakes, 2> {
  static constexpr int kSteps = 4;
  static constexpr int kHandshakes = 2;

  void thread(unsigned index) { index == 0 ? mutate() : ask(); }

  void mutate() {
    for (int step = 0; step < kSteps; ++step) {
      part.increment();
      const bool blocking_region = rl::rand(3) == 0;
      if (!blocking_region && !safepoint.stop_requested()) continue;
      if (!blocking_region && safepoint.is_asked()) {
        shake_hands();
        safepoint.answer();
      } else {
        safepoint.block();
        safepoint.unblock();
      }
    }
    safepoint.block();
  }

  void ask() {
    for (int done = 0; done < kHandshakes; ++done) {
      request.increment();
      safepoint.ask();
      if (!safepoint.await_answer(/*spin_rounds=*/1)) {
        shake_hands();
        safepoint.resume();
      }
      RL_ASSERT(request.read() == 2 * (done + 1));
    }
  }

  void shake_hands() {
    request.increment();
    part.increment();
  }

  void after() { RL_ASSERT(part.read() == kSteps + kHandshakes); }

  detail::SafepointState safepoint;
  Plain request;
  Plain part;
};

TEST(HandshakeModel, RunsItsWorkOnceAndAlone) { EXPECT_EQ(check<Handshakes>(), kHolds); }

TEST(HandshakeModel, RacesWithoutReleaseOrAcquire) {
  for (const Flaw flaw : {Flaw::kNoRelease, Flaw::kNoAcquire})
    EXPECT_EQ(check<Handshakes>({flaw, "safepoint.hpp"}), kDataRace);
}

TEST(HandshakeModel, HangsIfNobodyIsWoken) { EXPECT_EQ(check<Handshakes>({Flaw::kNoUnpark}), kDeadlock); }

/// A pause leaves a mutator's roots to a handshake, which must come before the mutator reads them again.
struct DeferredRoots : Model<DeferredRoots, 2> {
  void thread(unsigned index) { index == 0 ? mutate() : pause(); }

  void mutate() {
    for (int step = 0; step < 4; ++step) {
      RL_ASSERT(roots.read() == pauses.read());
      if (rl::rand(3) != 0 && !safepoint.stop_requested()) continue;
      safepoint.block();
      safepoint.unblock();
      if (!safepoint.is_asked()) continue;
      roots.increment();
      safepoint.answer();
    }
    safepoint.block();
  }

  void pause() {
    for (int done = 0; done < 2; ++done) {
      safepoint.request_stop();
      safepoint.await_blocked(/*spin_rounds=*/1);
      pauses.increment();
      safepoint.resume(/*asks=*/true);
      if (!safepoint.await_answer(/*spin_rounds=*/1)) {
        roots.increment();
        safepoint.resume();
      }
      RL_ASSERT(roots.read() == done + 1);
    }
  }

  detail::SafepointState safepoint;
  Plain pauses;
  Plain roots;
};

TEST(RootHandshakeModel, TakesTheRootsOnceBeforeTheMutatorReadsThem) {
  EXPECT_EQ(check<DeferredRoots>(), kHolds);
}

TEST(RootHandshakeModel, RacesWithoutReleaseOrAcquire) {
  for (const Flaw flaw : {Flaw::kNoRelease, Flaw::kNoAcquire})
    EXPECT_EQ(check<DeferredRoots>({flaw, "safepoint.hpp"}), kDataRace);
}

}  // namespace
}  // namespace gclab::simulation
