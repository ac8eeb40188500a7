// How many workers a heap gets, and where the kernel says that they may run.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <gclab/workers/worker_count.hpp>

#include "forest.hpp"
#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

enum class Embedder : std::uint8_t { kSaysNothing, kAsksForPinning };

Heap parallel_heap(Embedder embedder, const std::string& flags) {
  return {builtin_collectors(), HeapOptions{.flags = split_flags("-XX:+UseParallelGC -Xmx16m " + flags),
                                            .pin_workers = embedder == Embedder::kAsksForPinning}};
}

std::string threads_flag(std::size_t count) { return fmt::format("-XX:ParallelGCThreads={} ", count); }

Cpus compact_order() { return builtin<PinPolicy>("compact")->order(Topology::load()); }

void expect_pinned_to(const Heap& heap, const Cpus& cpus) {
  EXPECT_EQ(heap.obtained().pinned_cpus, cpus);
  const auto threads = gang_threads();
  ASSERT_EQ(threads.size(), cpus.size());
  for (const auto& [worker, thread] : threads) EXPECT_THAT(thread.affinity, ElementsAre(cpus.at(worker)));
}

void expect_unpinned(const Heap& heap) {
  EXPECT_THAT(heap.obtained().pinned_cpus, IsEmpty());
  for (const auto& [worker, thread] : gang_threads()) EXPECT_EQ(thread.affinity, allowed_cpus());
}

TEST(WorkerCount, IsOnePerCpuUpToEightAndThenFiveForEveryEight) {
  const std::map<unsigned, unsigned> workers_by_cpus{{1, 1},  {2, 2},   {8, 8},   {9, 8},
                                                     {10, 9}, {16, 13}, {64, 43}, {72, 48}};
  for (const auto& [cpus, workers] : workers_by_cpus) EXPECT_EQ(default_worker_count(cpus), workers) << cpus;
}

TEST(WorkerCount, ComesFromTheAllowedCpus) {
  const Cpus all = allowed_cpus();
  const auto count = [] { return parallel_heap(Embedder::kSaysNothing, "").sizes().parallel_gc_threads; };
  EXPECT_EQ(count(), default_worker_count(usable_cpu_count()));

  const RestrictedTo last{{all.back()}};

  EXPECT_EQ(count(), 1U);
}

TEST(WorkerCount, FollowsParallelGCThreads) {
  TestHeap heap{"-XX:+UseParallelGC -Xmx16m " + threads_flag(5)};

  heap.mutator().collect(Collection::kYoung);

  EXPECT_EQ(heap.last().workers.size(), 5U);
  EXPECT_EQ(gang_threads().size(), 4U) << "the thread that collects is the fifth";
}

TEST(Pinning, IsOffUnlessTheEmbedderAsks) { expect_unpinned(parallel_heap(Embedder::kSaysNothing, "")); }

TEST(Pinning, GivesEachWorkerACpuOfItsOwnAndLeavesTheEmbeddersThreadAlone) {
  const Cpus all = allowed_cpus();
  Heap heap = parallel_heap(Embedder::kAsksForPinning, threads_flag(all.size()));

  Mutator{heap}.collect();

  expect_pinned_to(heap, compact_order());
  EXPECT_EQ(allowed_cpus(), all);
}

TEST(Pinning, IsLeftOutWhenTheWorkersDoNotFit) {
  expect_unpinned(parallel_heap(Embedder::kAsksForPinning, threads_flag(allowed_cpus().size() + 1)));
}

TEST(Pinning, IsForcedByBindGCTaskThreadsToCPUsAndThenWrapsRound) {
  Cpus cpus = compact_order();
  cpus.push_back(cpus.front());

  expect_pinned_to(
      parallel_heap(Embedder::kSaysNothing, threads_flag(cpus.size()) + "-XX:+BindGCTaskThreadsToCPUs"),
      cpus);
}

TEST(Pinning, IsForbiddenByBindGCTaskThreadsToCPUs) {
  expect_unpinned(parallel_heap(Embedder::kAsksForPinning, "-XX:-BindGCTaskThreadsToCPUs"));
}

TEST(Pinning, FollowsGCPinPolicyOverAnythingElse) {
  const unsigned last = allowed_cpus().back();
  expect_unpinned(
      parallel_heap(Embedder::kAsksForPinning, "-XX:GCPinPolicy=none -XX:+BindGCTaskThreadsToCPUs"));

  const Heap heap =
      parallel_heap(Embedder::kSaysNothing, threads_flag(2) + fmt::format("-XX:GCPinPolicy={}", last));

  EXPECT_EQ(heap.obtained().pinned_cpus, (Cpus{last, last}));
  EXPECT_THAT(heap.warnings(), ElementsAre(testing::HasSubstr("2 workers are pinned to only 1 CPU")));
}

TEST(Pinning, WarnsAndCollectsAnywayWhereItCannotBeDone) {
  const DescribedMachine machine{"pack:2 core:2 pu:2"};
  TestHeap heap{"-XX:+UseParallelGC -Xmx16m -XX:+BindGCTaskThreadsToCPUs " + threads_flag(3)};
  const Local list{heap.mutator(), heap.new_list(100)};

  heap.mutator().collect();

  expect_unpinned(heap.heap());
  EXPECT_THAT(heap.complaints(), ElementsAre(testing::HasSubstr("pinned")));
  EXPECT_TRUE(heap.is_list(list, 100));
}

/// Allowed CPUs that lack the first, unless it is the only one, and have gaps if there are enough.
class UnderTaskset : public testing::Test {
 protected:
  static Cpus every_other_cpu() {
    const Cpus all = allowed_cpus();
    Cpus chosen;
    for (std::size_t index = 1; index < all.size(); index += 2) chosen.push_back(all[index]);
    return chosen.empty() ? all : chosen;
  }

  void expect_inside_the_mask(Heap& heap) const {
    Recorder recorder;
    heap.subscribe(recorder);
    Mutator mutator{heap};
    const Local root{mutator, mutator.allocate_references(1)};
    mutator.collect();
    heap.unsubscribe(recorder);

    ASSERT_THAT(gang_threads(), testing::Not(IsEmpty()));
    for (const auto& [worker, thread] : gang_threads())
      EXPECT_THAT(thread.affinity, testing::IsSubsetOf(mask_));
    for (const WorkerFigures& worker : recorder.collections.at(0).workers) {
      if (!worker.cpu) continue;
      EXPECT_THAT(mask_, testing::Contains(*worker.cpu));
    }
  }

  const Cpus mask_ = every_other_cpu();
  const RestrictedTo restricted_{mask_};
};

TEST_F(UnderTaskset, TheDefaultWorkersAreCountedFromTheMaskAndPinnedInsideIt) {
  Heap heap = parallel_heap(Embedder::kAsksForPinning, "");
  EXPECT_EQ(heap.obtained().pinned_cpus.size(), default_worker_count(usable_cpu_count()));
  expect_inside_the_mask(heap);
}

TEST_F(UnderTaskset, MoreWorkersThanCpusStayInsideTheMaskPinnedOrNot) {
  for (const char* bind : {"-XX:+BindGCTaskThreadsToCPUs", "-XX:-BindGCTaskThreadsToCPUs"}) {
    Heap heap = parallel_heap(Embedder::kSaysNothing, threads_flag(mask_.size() + 3) + bind);
    expect_inside_the_mask(heap);
  }
}

}  // namespace
}  // namespace gclab::test
