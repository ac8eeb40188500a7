// Every phase ends with each task done once, whichever workers turn up and whenever they do.
#include <atomic>
#include <random>

#include <gmock/gmock.h>
#include <oneapi/tbb/global_control.h>

#include <gclab/core/base/errors.hpp>

#include "forest.hpp"
#include "support/sample.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

/// An executor that does what the test says, within what executor.hpp allows.
class Scripted final : public Executor {
 public:
  explicit Scripted(std::function<void(const Job&)> script) : script_{std::move(script)} {}
  void run(const Job& job) override { script_(job); }

 private:
  std::function<void(const Job&)> script_;
};

Workers scripted_workers(unsigned count, std::function<void(const Job&)> script) {
  return make_workers(count, std::make_unique<Scripted>(std::move(script)));
}

std::vector<std::uint64_t> objects_by_worker(Workers& workers) {
  std::vector<std::uint64_t> objects;
  for (const WorkerFigures& figures : workers.take_figures()) objects.push_back(figures.objects);
  return objects;
}

/// Mostly nothing; else a yield or a short sleep.
void dawdle(std::minstd_rand& random) {
  const auto choice = random() % 16;
  if (choice == 0) std::this_thread::sleep_for(std::chrono::microseconds{random() % 50});
  if (choice == 1) std::this_thread::yield();
}

struct Crew {
  unsigned size;
  const char* executor;
  const char* stealing;
  const char* termination;
};

class AnyGang : public testing::TestWithParam<Crew> {
 protected:
  const tbb::global_control limit_{tbb::global_control::max_allowed_parallelism, 64};
  const unsigned size_ = GetParam().size;
  Workers workers_ = make_workers(size_, GetParam().executor, GetParam().stealing, GetParam().termination);
};

TEST_P(AnyGang, RunsEachIndependentTaskOnceAndLetsItWaitForALowerOne) {
  std::vector<std::atomic<int>> runs(300);

  workers_.for_each({"tasks", Staff::kAll}, runs.size(), [&](Worker& /*worker*/, std::size_t task) {
    EXPECT_TRUE(eventually([&] { return task == 0 || runs[task - 1] > 0; }));
    ++runs[task];
  });

  EXPECT_TRUE(std::all_of(runs.begin(), runs.end(), [](const auto& count) { return count == 1; }));
}

TEST_P(AnyGang, EndsThousandsOfNearlyEmptyPhasesDespiteRandomDelays) {
  std::vector<std::minstd_rand> random_by_worker;
  for (unsigned seed = 1; seed <= size_; ++seed) random_by_worker.emplace_back(seed);
  const auto delay = [&](Worker& worker) { dawdle(random_by_worker[worker.index()]); };

  for (std::size_t phase = 0, phases = sampled(2000); phase < phases; ++phase) {
    Forest forest{1 + phase % 3, 3 + phase % 7};
    forest.before_visit = delay;
    forest.before_stealing = delay;
    forest.trace(workers_);
    ASSERT_TRUE(forest.each_visited_once()) << "phase " << phase;
  }
}

TEST_P(AnyGang, LeavesNothingPrivateBehindWhenTheNextPhaseHasFewerWorkers) {
  for (const Staff staff : {Staff::kAll, Staff::kOne, Staff::kAll, Staff::kOne}) {
    Forest forest{2 * detail::WorkQueue::kStackCapacity, 5 * detail::WorkQueue::kStackCapacity};
    forest.trace(workers_, staff);

    EXPECT_TRUE(forest.each_visited_once());
    for (unsigned index = 0; index < size_; ++index) {
      detail::WorkQueue& queue = workers_[index].queue();
      EXPECT_FALSE(queue.top() != queue.base() || queue.refill()) << "worker " << index;
    }
  }
}

TEST_P(AnyGang, CallsAWorkerAloneOnlyWhileNoOtherVisits) {
  const auto count_visits = [&] {
    std::uint64_t visits = 0;
    for (unsigned index = 0; index < size_; ++index) visits += workers_[index].figures().objects;
    return visits;
  };
  std::atomic<int> times_alone{0};
  const auto watch_the_others = [&](Worker& worker) {
    if (!worker.alone()) return;
    ++times_alone;
    const std::uint64_t before = count_visits();
    std::this_thread::yield();
    EXPECT_EQ(count_visits(), before);
  };

  std::size_t phase = 0;
  EXPECT_TRUE(eventually([&] {
    Forest forest{1 + phase % 2, 2 + phase % 11};
    forest.before_visit = watch_the_others;
    forest.trace(workers_);
    return ++phase >= 200 && times_alone >= 20;
  }));
}

INSTANTIATE_TEST_SUITE_P(
    Crews, AnyGang,
    testing::Values(Crew{1, "gang", "best-of-two", "park"}, Crew{2, "gang", "best-of-two", "park"},
                    Crew{3, "gang", "random", "spin"}, Crew{8, "gang", "node-local", "one-spinner"},
                    Crew{64, "gang", "best-of-two", "park"}, Crew{1, "tasks", "best-of-two", "park"},
                    Crew{3, "tasks", "last-successful", "one-spinner"},
                    Crew{64, "tasks", "best-of-two", "park"}, Crew{2, "tbb", "node-local", "spin"},
                    Crew{8, "tbb", "last-successful", "park"}),
    [](const auto& crew) { return std::to_string(crew.param.size) + "_" + crew.param.executor; });

TEST(Trace, NeedsOnlyOneWorkerWhicheverItIs) {
  Workers workers = scripted_workers(4, [](const Job& job) { job.finish(2); });
  Forest forest{10, 5000};

  forest.trace(workers);

  EXPECT_TRUE(forest.each_visited_once());
  const std::vector<WorkerFigures> figures = workers.take_figures();
  EXPECT_EQ(figures[2].objects, 5000U);
  EXPECT_TRUE(figures[2].cpu);
  EXPECT_FALSE(figures[0].cpu) << "it never woke";
}

TEST(Trace, LetsWorkersArriveAfterItHasEnded) {
  Workers workers = scripted_workers(3, [](const Job& job) {
    for (const unsigned worker : {1U, 2U, 0U}) job.finish(worker);
  });
  Forest forest{10, 5000};

  forest.trace(workers);

  EXPECT_TRUE(forest.each_visited_once());
  EXPECT_THAT(objects_by_worker(workers), testing::ElementsAre(0, 5000, 0));
}

TEST(Trace, MayBeRunInBatchesThatHoldNoWorkInBetween) {
  Workers workers = scripted_workers(3, [](const Job& job) {
    job.run_tasks(1, 4);
    job.run_tasks(2, 4);
    job.finish(0);
    job.run_tasks(1, 4);
    job.finish(0);
  });
  Forest forest{10, 10};

  forest.trace(workers);

  EXPECT_THAT(objects_by_worker(workers), testing::ElementsAre(2, 4, 4));
}

TEST(Trace, GivesWorkToAWorkerThatArrivesAfterTheRootsAreGone) {
  std::atomic<bool> half_done{false};
  std::atomic<bool> latecomer_has_worked{false};
  Workers workers = scripted_workers(2, [&](const Job& job) {
    const std::jthread latecomer{[&] {
      if (eventually([&] { return half_done.load(); })) job.finish(1);
    }};
    job.finish(0);
  });
  Forest forest{10, 5000};
  forest.before_visit = [&](Worker& worker) {
    if (worker.index() == 1) {
      latecomer_has_worked = true;
    } else if (worker.figures().objects >= 2500 && worker.queue().offered() > 0) {
      half_done = true;
      EXPECT_TRUE(eventually([&] { return latecomer_has_worked.load(); }));
    }
  };

  forest.trace(workers);

  EXPECT_TRUE(forest.each_visited_once());
  const WorkerFigures latecomer = workers.take_figures()[1];
  EXPECT_GT(latecomer.steals, 0U);
  EXPECT_GE(latecomer.steal_attempts, latecomer.steals);
}

TEST(Trace, WaitsForAWorkerThatStallsWithPrivateWork) {
  Workers workers = make_workers(3, "tasks");
  std::atomic<bool> stalled{false};
  Forest forest{100, 5000};
  forest.before_visit = [&](Worker& worker) {
    if (stalled.exchange(true)) return;
    EXPECT_TRUE(eventually([&] { return others_sleep(worker.index()); }));
  };

  forest.trace(workers);

  EXPECT_TRUE(forest.each_visited_once());
}

TEST(WorkGang, SaysWhichFlagToLowerWhenTheSystemRefusesAThread) {
#if !__GLIBC_PREREQ(2, 18)
  GTEST_SKIP() << "this C library's default stack size cannot be set";
#else
  pthread_attr_t usual;
  pthread_attr_t impossible;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&impossible);
  pthread_attr_setstacksize(&impossible, std::size_t{1} << 60);
  pthread_setattr_default_np(&impossible);

  EXPECT_THAT([] { make_workers(3, "gang"); },
              testing::ThrowsMessage<ConfigError>(testing::HasSubstr("-XX:ParallelGCThreads")));

  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&impossible);
#endif
}

TEST(Phases, ForOneWorkerOrWithNoTasksWakeNobody) {
  Workers workers =
      scripted_workers(4, [](const Job& /*job*/) { ADD_FAILURE() << "the executor was called"; });

  Forest{0, 0}.trace(workers);
  workers.for_each({"none", Staff::kAll}, 0, [](Worker& /*worker*/, std::size_t /*task*/) {});
  Forest{3, 100}.trace(workers, Staff::kOne);

  EXPECT_THAT(objects_by_worker(workers), testing::ElementsAre(100, 0, 0, 0));
  EXPECT_THAT(objects_by_worker(workers), testing::Each(0)) << "taking the figures resets them";
}

}  // namespace
}  // namespace gclab::test
