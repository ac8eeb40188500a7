// The deque's invariant: every pushed task is returned exactly once, with what was written before the push.
#include <gclab/workers/detail/deque.hpp>

#include "model.hpp"

namespace gclab::simulation {
namespace {

/// An owner and two thieves. There are more tasks than cells, so the deque fills up and wraps round.
struct OwnerAndThieves : Model<OwnerAndThieves, 3> {
  static constexpr std::uint64_t kTasks = 6;

  void thread(unsigned index) {
    if (index == 0) {
      own();
    } else {
      for (int attempt = 0; attempt < 3; ++attempt) take(deque.steal());
    }
  }

  void own() {
    for (std::uint64_t task = 1; task <= kTasks; ++task) {
      contents[task].write(1);
      while (!deque.push(task)) take(deque.pop());
      if (rl::rand(3) == 0) take(deque.pop());
    }
    while (deque.size() > 0) take(deque.pop());
  }

  void take(std::optional<std::uint64_t> task) {
    if (!task) return;
    RL_ASSERT(contents.at(*task).read() == 1);
    RL_ASSERT(++times_taken.at(*task) == 1);
  }

  void after() {
    for (std::uint64_t task = 1; task <= kTasks; ++task) RL_ASSERT(times_taken[task] == 1);
  }

  detail::Deque<4> deque;
  // Task 0 is what a cell holds before its first push.
  std::array<Plain, kTasks + 1> contents;
  std::array<int, kTasks + 1> times_taken{};
};

TEST(DequeModel, ReturnsEveryTaskExactlyOnce) { EXPECT_EQ(check<OwnerAndThieves>(), kHolds); }

TEST(DequeModel, ReturnsATaskTwiceWithoutSequentialConsistency) {
  EXPECT_EQ(check<OwnerAndThieves>({Flaw::kNoSeqCst, "deque.hpp"}), kAssertionFails);
}

TEST(DequeModel, HandsOverAnUnpublishedTaskWithoutRelease) {
  EXPECT_NE(check<OwnerAndThieves>({Flaw::kNoRelease, "deque.hpp"}), kHolds);
}

}  // namespace
}  // namespace gclab::simulation
