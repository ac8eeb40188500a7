// Termination's invariant: no work exists when the count is zero, nobody sleeps through the end, and a
// worker that finds itself alone is ordered with all that the others do.
#include <gclab/workers/detail/deque.hpp>
#include <gclab/workers/detail/termination.hpp>

#include "model.hpp"

namespace gclab::simulation {
namespace {

/// Workers that arrive at any time, or never, trace a small forest as a Trace does.
struct SmallTrace : Model<SmallTrace, 3> {
  static constexpr std::size_t kRoots = 2;
  static constexpr std::size_t kTasks = 5;

  void thread(unsigned worker) {
    if (worker == 2 && rl::rand(4) == 0) return;
    if (rl::rand(2) == 0) run_one_root(worker);
    termination.enter();
    while (const auto root = termination.claim_root()) visit(worker, *root);
    do {
      while (const auto task = find_task(worker)) visit(worker, *task);
    } while (!termination.offer([](unsigned round) { return round < rl::rand(2); },
                                [this] { return work_in_sight(); }));
    RL_ASSERT(tasks_done == kTasks);
  }

  /// As Trace::run_tasks: it steals nothing, and waits for nobody.
  void run_one_root(unsigned worker) {
    termination.enter();
    if (const auto root = termination.claim_root()) visit(worker, *root);
    while (deques[worker].size() > 0) {
      if (const auto task = deques[worker].pop()) visit(worker, *task);
    }
    termination.leave();
  }

  std::optional<std::uint64_t> find_task(unsigned worker) {
    if (deques[worker].size() > 0) {
      if (const auto task = deques[worker].pop()) return task;
    }
    return deques[(worker + 1 + rl::rand(2)) % deques.size()].steal();
  }

  bool work_in_sight() const {
    return std::any_of(deques.begin(), deques.end(), [](const auto& deque) { return deque.size() > 0; });
  }

  /// Task n leads to task n + kRoots, which the worker shares or keeps. It stays alone until it shares.
  // NOLINTNEXTLINE(misc-no-recursion)
  void visit(unsigned worker, std::uint64_t task, bool alone = false) {
    visits[task].increment();
    // As in Trace::balance, which is called only now and then.
    if (rl::rand(2) == 0) alone = deques[worker].size() == 0 && termination.alone();
    if (alone) {
      for (const Plain& others : visits) others.read();
    }
    ++tasks_done;
    if (task + kRoots >= kTasks) return;
    if (rl::rand(3) == 0) return visit(worker, task + kRoots, alone);
    RL_ASSERT(deques[worker].push(task + kRoots));
    if (rl::rand(2) == 0) termination.wake_sleepers();
  }

  detail::Termination termination{kRoots};
  std::array<detail::Deque<2>, 3> deques;
  std::array<Plain, kTasks> visits;
  std::size_t tasks_done = 0;
};

TEST(TerminationModel, EndsForEveryWorkerAndOnlyWhenNoWorkIsLeft) { EXPECT_EQ(check<SmallTrace>(), kHolds); }

TEST(TerminationModel, LetsALoneWorkerRaceWithoutRelease) {
  EXPECT_EQ(check<SmallTrace>({Flaw::kNoRelease, "termination.hpp"}), kDataRace);
}

TEST(TerminationModel, LetsALoneWorkerRaceWithoutAcquire) {
  EXPECT_EQ(check<SmallTrace>({Flaw::kNoAcquire, "termination.hpp"}), kDataRace);
}

TEST(TerminationModel, LosesAWakeUpIfParkingDoesNotCompare) {
  EXPECT_EQ(check<SmallTrace>({Flaw::kParkWithoutComparing}), kDeadlock);
}

}  // namespace
}  // namespace gclab::simulation
