// The built-in policies by themselves, and the registry in which they are found.
#include <set>

#include <gmock/gmock.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/workers/worker_count.hpp>

#include "forest.hpp"
#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::AnyOf;
using testing::ElementsAre;

/// Workers 0 to 2 are on one node, and 3 to 5 on another.
struct SixWorkers final : Victims {
  unsigned count() const override { return 6; }
  std::size_t offered(unsigned worker) const override { return worker == 4 ? 10 : 0; }
  std::optional<unsigned> node(unsigned worker) const override { return worker / 3 * 7; }
};

/// How often worker 1 picks each victim, in 1000 first attempts.
std::map<unsigned, int> first_choices(const char* name) {
  const auto policy = builtin<StealPolicy>(name, 1U);
  std::map<unsigned, int> choices;
  for (int search = 0; search < 1000; ++search) ++choices[policy->choose(SixWorkers{}, 0)];
  return choices;
}

TEST(Stealing, AtRandomPicksEveryOtherWorkerAlike) {
  const auto choices = first_choices("random");
  EXPECT_EQ(choices.size(), 5U);
  EXPECT_FALSE(choices.contains(1));
  for (const auto& [victim, count] : choices) EXPECT_NEAR(count, 200, 50) << victim;
}

TEST(Stealing, TheBestOfTwoFindsTheFullDequeAlmostTwiceAsOften) {
  EXPECT_NEAR(first_choices("best-of-two")[4], 1000 * (1 - 0.8 * 0.8), 50);
}

TEST(Stealing, FromTheLastSuccessfulVictimGoesOnUntilThatFails) {
  const auto policy = builtin<StealPolicy>("last-successful", 1U);
  std::set<unsigned> while_it_works;
  std::set<unsigned> afterwards;
  policy->note_outcome(2, true);
  for (int search = 0; search < 100; ++search) while_it_works.insert(policy->choose(SixWorkers{}, 0));
  policy->note_outcome(2, false);
  for (int search = 0; search < 100; ++search) afterwards.insert(policy->choose(SixWorkers{}, 0));

  EXPECT_THAT(while_it_works, ElementsAre(2));
  EXPECT_THAT(afterwards, ElementsAre(0, 2, 3, 4, 5));
}

TEST(Stealing, NodeLocalTriesItsNeighboursBeforeTheOtherNode) {
  const auto policy = builtin<StealPolicy>("node-local", 1U);
  for (unsigned attempt = 0; attempt < 4; ++attempt)
    EXPECT_THAT(policy->choose(SixWorkers{}, attempt), AnyOf(0, 2));
  for (unsigned attempt = 4; attempt < 10; ++attempt) EXPECT_GE(policy->choose(SixWorkers{}, attempt), 3U);
}

TEST(Termination, LeavesAsManyWaitingWorkersAwakeAsThePolicySays) {
  constexpr unsigned kWorkers = 5;
  for (const auto& [name, expected] :
       std::map<std::string, int>{{"park", 0}, {"one-spinner", 1}, {"spin", 4}}) {
    Workers workers = make_workers(kWorkers, "tasks", "best-of-two", name);
    std::array<std::atomic<bool>, kWorkers> waiting{};
    Forest forest{1, 1};
    forest.before_stealing = [&](Worker& worker) { waiting[worker.index()] = true; };
    forest.before_visit = [&, awake = expected](Worker& /*worker*/) {
      // The one at work is awake too.
      EXPECT_TRUE(eventually([&] {
        return std::count(waiting.begin(), waiting.end(), true) == kWorkers - 1 &&
               std::ranges::count_if(gang_threads(),
                                     [](const auto& entry) { return !entry.second.asleep; }) == awake + 1;
      })) << awake;
    };
    forest.trace(workers);
  }
}

Cpus order_of(const char* policy, const Topology& topology) {
  return builtin<PinPolicy>(policy)->order(topology);
}

TEST(PinOrder, CompactFillsAPackageAndSpreadTakesThemInTurnBothCoresFirst) {
  const Topology topology = Topology::synthetic("pack:2 [numa] core:2 pu:2");
  EXPECT_THAT(order_of("compact", topology), ElementsAre(0, 2, 4, 6, 1, 3, 5, 7));
  EXPECT_THAT(order_of("spread", topology), ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
}

TEST(PinOrder, SpreadTakesTheCachesOfEachPackageInTurnToo) {
  EXPECT_THAT(order_of("spread", Topology::synthetic("pack:2 l3:2 core:2 pu:1")),
              ElementsAre(0, 4, 2, 6, 1, 5, 3, 7));
}

TEST(PinOrder, TakesEachCpuForACoreIfNoCoresAreKnown) {
  EXPECT_THAT(order_of("compact", Topology::synthetic("pack:2 pu:2")), ElementsAre(0, 1, 2, 3));
}

TEST(PinOrder, TakesTheFasterCoresOfAHybridProcessorFirst) {
  const Topology topology = Topology::from_xml(GCLAB_FIXTURES "/topologies/hybrid.xml");
  EXPECT_THAT(order_of("compact", topology), ElementsAre(4, 6, 0, 2, 5, 7, 1, 3));
}

TEST(PinOrder, OnMachinesOfUpTo512CpusHasEachOnceCoresFirstAndSpreadsEvenly) {
  for (const char* description : {"pu:1", "pack:3 [numa] core:5 pu:1", "pack:2 [numa] core:18 pu:2",
                                  "pack:2 group:4 [numa] l3:2 core:8 pu:4", "pack:8 [numa] core:32 pu:2"}) {
    SCOPED_TRACE(description);
    const Topology topology = Topology::synthetic(description);
    std::map<unsigned, Topology::Cpu> cpus;
    for (const Topology::Cpu& cpu : topology.cpus()) cpus[cpu.number] = cpu;
    for (const char* policy : {"compact", "spread"}) {
      const Cpus order = order_of(policy, topology);
      EXPECT_EQ(order.size(), cpus.size());
      EXPECT_EQ(std::set(order.begin(), order.end()).size(), cpus.size());
      EXPECT_TRUE(std::ranges::is_sorted(order, {}, [&](unsigned cpu) { return cpus.at(cpu).thread; }));
    }
    std::map<unsigned, std::size_t> workers_by_node;
    std::size_t placed = 0;
    for (const unsigned cpu : order_of("spread", topology))
      ASSERT_EQ(workers_by_node[cpus.at(cpu).home_node]++, placed++ / topology.nodes().size());
  }
}

TEST(DynamicCount, RisesAtOnceAndFallsByHalves) {
  EXPECT_EQ(dynamic_worker_count(23, 0, 1, 0), 2U);
  EXPECT_EQ(dynamic_worker_count(23, 2, 1, 11), 11U);
  EXPECT_EQ(dynamic_worker_count(23, 2, 100, 11), 23U);
  EXPECT_EQ(dynamic_worker_count(23, 23, 1, 3), 13U);
  EXPECT_EQ(dynamic_worker_count(1, 1, 4, 4), 1U);
}

TEST(Registry, RunsAPolicyOfTheEmbeddersOwnAndRefusesASecondOfItsName) {
  struct Neighbour final : StealPolicy {
    Neighbour(unsigned thief, std::atomic<int>& calls) : thief_{thief}, calls_{calls} {}
    unsigned choose(const Victims& victims, unsigned /*attempt*/) override {
      ++calls_;
      return (thief_ + 1) % victims.count();
    }
    unsigned thief_;
    std::atomic<int>& calls_;
  };
  std::atomic<int> calls{0};
  Registry registry = builtin_collectors();
  const auto make = [&](const StealSetup& setup) { return std::make_unique<Neighbour>(setup.thief, calls); };
  registry.add_factory<StealPolicy>("neighbour", "The next worker", make);
  TestHeap heap{kParallel + kSmall + "-XX:GCStealPolicy=neighbour", registry};
  const Local list{heap.mutator(), heap.new_list(10)};

  heap.collect_young();

  EXPECT_GT(calls, 0);
  EXPECT_THROW(registry.add_factory<StealPolicy>("Neighbour", "Again", make), ConfigError);
}

TEST(Stealing, ForgetsALastVictimThatThisPhaseLacks) {
  const auto policy = builtin<StealPolicy>("last-successful", 1U);
  policy->note_outcome(6, true);
  EXPECT_LT(policy->choose(SixWorkers{}, 0), 6U);
}

TEST(PinOrder, SpreadGoesOnInThePartsThatHaveCpusLeft) {
  const Topology topology = Topology::from_xml(GCLAB_FIXTURES "/topologies/uneven.xml");
  EXPECT_THAT(order_of("spread", topology), ElementsAre(0, 2, 1));
}

TEST(PinOrder, PinsNobodyIfItIsEmptyOrThereAreNoWorkers) {
  for (const std::string& flags : {kParallel + "-XX:GCPinPolicy=none", kSerial + "-XX:GCPinPolicy=compact"})
    EXPECT_THAT(TestHeap{flags + " -Xmx8m"}.heap().obtained().pinned_cpus, testing::IsEmpty());
  Registry registry = builtin_collectors();
  registry.add_factory<PinPolicy>("nowhere", "", registry.find<PinPolicy>("none").make);
  EXPECT_THAT(TestHeap(kParallel + "-Xmx8m -XX:GCPinPolicy=nowhere", registry).heap().obtained().pinned_cpus,
              testing::IsEmpty());
}

}  // namespace
}  // namespace gclab::test
