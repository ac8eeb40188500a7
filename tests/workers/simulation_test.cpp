// Simulated workers. With a seed their clocks count work, so nothing here depends on a real time.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <gclab/workers/detail/simulation/shared_lines.hpp>
#include <gclab/workers/worker_count.hpp>

#include "stepper.hpp"

namespace gclab::test {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::Ge;
using testing::Le;

std::string simulating(unsigned workers, const std::string& more = "") {
  return fmt::format("{} -XX:GCExecutor=simulated -XX:GCSimulationSeed=1 -XX:ParallelGCThreads={} {}",
                     kStepper, workers, more);
}

/// One collection that runs `steps`.
CollectionEvent collection_of(const std::string& flags, const std::function<void(Workers&)>& steps) {
  TestHeap heap{flags, with_stepper([&](Workers& workers, CollectionScope& collection) {
                  workers.begin(collection);
                  steps(workers);
                  workers.end(collection);
                })};
  heap.collect_full();
  return heap.last();
}

/// Node n has the children `fan_out` * n + 1 and so on.
void trace_tree(Workers& workers, Task nodes, Task fan_out, const std::function<void(Worker&)>& visit = {}) {
  workers.trace(
      {"tree", Staff::kAll}, 1, [](Worker& worker, std::size_t) { worker.push(0); },
      [&](Worker& worker) {
        worker.drain([&](Task node) {
          ++worker.figures().objects;
          if (visit) visit(worker);
          for (Task child = fan_out * node + 1; child <= fan_out * (node + 1) && child < nodes; ++child)
            worker.push(child);
        });
      });
}

void trace_binary_tree(Workers& workers) { trace_tree(workers, 1 << 19, 2); }

std::vector<std::uint64_t> shares_of(const CollectionEvent& collection) {
  std::vector<std::uint64_t> shares(collection.workers.size());
  std::ranges::transform(collection.workers, shares.begin(), &WorkerFigures::objects);
  return shares;
}

double lost_on(const CollectionEvent& collection, std::string_view name) {
  const auto found = std::ranges::find(collection.contention, name, &gclab::Contention::name);
  return found != collection.contention.end() ? found->seconds : 0;
}

TEST(Simulation, RepeatsAScheduleForItsSeedAndNoOther) {
  const CollectionEvent first = collection_of(simulating(16), trace_binary_tree);
  const CollectionEvent again = collection_of(simulating(16), trace_binary_tree);
  const CollectionEvent other = collection_of(simulating(16, "-XX:GCSimulationSeed=2"), trace_binary_tree);

  EXPECT_EQ(first.objects(), 1U << 19);
  EXPECT_EQ(shares_of(first), shares_of(again));
  EXPECT_EQ(first.seconds, again.seconds);
  EXPECT_NE(shares_of(first), shares_of(other));
}

TEST(Simulation, ReplaysARaceThatLosesUpdates) {
  const auto count_with = [](int seed) {
    std::uint64_t count = 0;
    collection_of(simulating(8, fmt::format("-XX:GCSimulationSeed={}", seed)), [&](Workers& workers) {
      trace_tree(workers, 50'000, 2, [&](Worker& worker) {
        const std::uint64_t seen = count;
        if (seen % 1000 == 0) worker.balance();
        count = seen + 1;
      });
    });
    return count;
  };
  EXPECT_LT(count_with(5), 50'000U);
  EXPECT_EQ(count_with(5), count_with(5));
}

TEST(Simulation, SharesATreeAndNotAList) {
  const auto gain_on = [](Task fan_out) {
    const auto steps = [&](Workers& workers) { trace_tree(workers, 1 << 19, fan_out); };
    return collection_of(simulating(1), steps).seconds / collection_of(simulating(16), steps).seconds;
  };
  EXPECT_THAT(gain_on(2), AllOf(Ge(10), Le(16)));
  EXPECT_THAT(gain_on(1), AllOf(Ge(0.9), Le(1.05)));
}

TEST(Simulation, GivesEachOfTheMostWorkersAShareUnderEveryPolicyForWaiting) {
  for (const std::string policy : {"park", "spin", "one-spinner"}) {
    const CollectionEvent collection =
        collection_of(simulating(kMaxWorkers, "-XX:GCTerminationPolicy=" + policy), [](Workers& workers) {
          workers.for_each({"many", Staff::kAll}, 40'000,
                           [](Worker& worker, std::size_t) { ++worker.figures().objects; });
          trace_tree(workers, 5000, 2);
        });
    EXPECT_EQ(collection.objects(), 45'000U) << policy;
    EXPECT_GT(std::ranges::min(shares_of(collection)), 0U) << policy;
  }
}

TEST(Simulation, WakesWorkersInAFewRoundsAndNotInALine) {
  std::vector<double> arrivals(512);
  const std::string flags = simulating(512, "-XX:GCSimulatedWakeNanos=10000 -XX:GCSimulatedWakerNanos=10000");
  TestHeap heap{flags, with_stepper([&](Workers& workers, CollectionScope& collection) {
                  const double start = collection.pause().uptime_seconds();
                  workers.for_each({"arrive", Staff::kAll}, 20'000, [&](Worker& worker, std::size_t) {
                    if (arrivals[worker.index()] == 0)
                      arrivals[worker.index()] = collection.pause().uptime_seconds() - start;
                  });
                })};
  heap.collect_full();
  EXPECT_GT(std::ranges::min(arrivals), 0);
  EXPECT_LT(std::ranges::max(arrivals), 512 * 10e-6 / 10);
}

TEST(Simulation, ChargesEachCost) {
  const double usual = collection_of(simulating(8), trace_binary_tree).seconds;
  for (const std::string flag : {"-XX:GCSimulatedWakeNanos=500000", "-XX:GCSimulatedWakerNanos=500000",
                                 "-XX:GCSimulatedStealNanos=500000", "-XX:GCSimulatedLineNanos=500000"}) {
    EXPECT_GT(collection_of(simulating(8, flag), trace_binary_tree).seconds, usual + 300e-6) << flag;
  }
}

TEST(Simulation, SerialisesAndNamesASharedCounterButNotPrivateOnes) {
  struct alignas(64) Padded {
    std::uint64_t value = 0;
  };
  const auto count_in = [](std::size_t counters) {
    std::vector<Padded> counts(counters);
    return collection_of(simulating(16, "-XX:GCSimulatedLineNanos=50"), [&](Workers& workers) {
      trace_tree(workers, 100'000, 2, [&](Worker& worker) {
        note_shared_write(&++counts[worker.index() % counters].value, "the count");
      });
    });
  };
  const CollectionEvent shared = count_in(1);
  EXPECT_THAT(shared.seconds, DoubleNear(100'000 * 50e-9, 100'000 * 15e-9));
  EXPECT_GT(lost_on(shared, "the count"), shared.seconds * 16 / 2);
  EXPECT_LT(lost_on(count_in(16), "the count"), 17 * 50e-9);
}

TEST(Simulation, RunsNoOtherWorkerWhileAMutexIsHeldAndChargesTheWait) {
  Mutex mutex{"the lock"};
  const CollectionEvent collection = collection_of(simulating(8), [&](Workers& workers) {
    workers.for_each({"locked", Staff::kAll}, 200, [&](Worker&, std::size_t) {
      const std::scoped_lock lock{mutex};
      detail::take_turn(10'000);
      detail::back_off(0);
    });
  });
  EXPECT_GT(lost_on(collection, "the lock"), collection.seconds * 8 * 0.7);
}

TEST(Simulation, ReportsEachPhaseAndCountsThatOfOneWorkerAsSerial) {
  const CollectionEvent collection = collection_of(simulating(8), [](Workers& workers) {
    workers.for_each({"alone", Staff::kOne}, 100, [](Worker&, std::size_t) {});
    for (int twice = 0; twice < 2; ++twice)
      workers.for_each({"together", Staff::kAll}, 400, [](Worker&, std::size_t) {});
  });
  ASSERT_EQ(collection.phases.size(), 2U);
  const PhaseFigures& alone = collection.phases[0];
  const PhaseFigures& together = collection.phases[1];
  EXPECT_FALSE(alone.is_parallel);
  EXPECT_EQ(collection.seconds - collection.executor_seconds, alone.seconds);
  EXPECT_EQ(collection.executor_seconds, together.seconds);
  EXPECT_THAT(together.work_seconds / alone.work_seconds, DoubleNear(8, 1));
}

TEST(Simulation, GoesOnInWhicheverThreadPausesAndKeepsTheClockInOrder) {
  TestHeap heap{simulating(8, "-XX:GCSimulationSeed=0"),
                with_stepper([](Workers& workers, CollectionScope& collection) {
                  workers.begin(collection);
                  trace_tree(workers, 10'000, 2);
                  workers.end(collection);
                })};
  for (int round = 0; round < 4; ++round) {
    heap.collect_full();
    const BlockingRegion away{heap.mutator()};
    std::jthread{[&] { Mutator{heap.heap()}.collect(); }}.join();
  }
  EXPECT_TRUE(heap.heap().is_simulated());
  double end = 0;
  for (const CollectionEvent& collection : heap.recorder().collections) {
    EXPECT_EQ(collection.objects(), 10'000U);
    EXPECT_GE(collection.start_seconds, std::exchange(end, collection.start_seconds + collection.seconds));
  }
  EXPECT_GE(heap.heap().uptime_seconds(), end);
}

TEST(SharedLines, AWorkerThatComesLateWaitsOnlyForWhatWasBookedAtItsOwnTime) {
  detail::SharedLines lines{64_B};
  alignas(64) const std::array<int, 32> words{};
  const auto write = [&](std::size_t word, unsigned worker, double at) {
    return lines.charge({&words.at(word), "words", true, 1}, worker, worker, at);
  };
  EXPECT_EQ(write(0, 1, 100), 1);
  EXPECT_EQ(write(0, 1, 101), 0) << "it has the line";
  EXPECT_EQ(write(0, 2, 10), 1);
  EXPECT_EQ(write(1, 3, 100.5), 1.5) << "false sharing";
  EXPECT_EQ(write(16, 4, 100.5), 1);
}

}  // namespace
}  // namespace gclab::test
