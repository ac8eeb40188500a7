// Pages and nodes, from the kernel's answers. These run in the default guest of scripts/numa-guest.sh:
//
//   node    0    1    2     3
//   CPUs    0-3  4-7  8-9   10-11
//   memory  yes  yes  none  yes      and 32 huge pages on each node that has memory
#include "support/memory.hpp"

#include <gmock/gmock.h>

#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Pair;

const std::string kHeap =
    "-Xms64m -Xmx64m -Xmn32m -XX:SurvivorRatio=6 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";

void expect_interleaved(Span range) {
  const auto bytes = bytes_by_node(range);
  EXPECT_THAT(bytes, ElementsAre(Key(0), Key(1), Key(3)));
  for (const auto& [node, size] : bytes) EXPECT_GE(size, range.size() / 4) << "node " << node;
}

void expect_chunks_on_their_nodes(TestHeap& heap) {
  std::vector<unsigned> nodes;
  for (const MemoryReport::EdenChunk& chunk : heap.heap().obtained().eden_chunks) {
    EXPECT_TRUE(chunk.bound);
    EXPECT_THAT(bytes_by_node(chunk.range), ElementsAre(Pair(chunk.node, chunk.range.size())));
    nodes.push_back(chunk.node);
  }
  EXPECT_THAT(nodes, ElementsAre(0, 1, 3));
  EXPECT_THAT(heap.complaints(), IsEmpty());
}

std::size_t free_huge_pages() {
  std::size_t pages = 0;
  std::ifstream{"/sys/kernel/mm/hugepages/hugepages-2048kB/free_hugepages"} >> pages;
  return pages;
}

TEST(NumaRegions, EachThreadTakesEdenRegionsOnItsNode) {
  for (const char* pages : {"", "-XX:+UseTransparentHugePages"}) {
    TestHeap heap{kHeap + "-XX:+UseG1GC -XX:+UseNUMA -XX:-UseTLAB -Xmn8m " + pages};
    for (const auto& [cpu, node] : std::map<unsigned, unsigned>{{1, 0}, {6, 1}, {9, 0}, {11, 3}}) {
      const RestrictedTo there{{cpu}};
      for (int blob = 0; blob < 120; ++blob)
        ASSERT_THAT(bytes_by_node(Span::of(heap.new_blob(128_KiB).address(), 128_KiB)),
                    ElementsAre(Key(node)));
    }
    EXPECT_FALSE(heap.recorder().collections.empty());
  }
}

TEST(NumaBlocks, EachThreadTakesBlocksOnItsNode) {
  for (const char* pages : {"", "-XX:+UseTransparentHugePages", "-XX:+UseLargePages"}) {
    TestHeap heap{kHeap + kStickyImmix + "-XX:+UseNUMA -Xms32m -Xmx32m -Xmn4m " + pages};
    for (const auto& [cpu, node] : std::map<unsigned, unsigned>{{1, 0}, {6, 1}, {9, 0}, {11, 3}}) {
      const RestrictedTo there{{cpu}};
      heap.collect_young();
      for (int blob = 0; blob < 1200; ++blob)
        ASSERT_THAT(bytes_by_node(Span::of(heap.new_blob(4_KiB).address(), 4_KiB)), ElementsAre(Key(node)))
            << pages;
    }
    expect_interleaved(Span::of(heap.new_blob(12_MiB).address(), 12_MiB));
    EXPECT_THAT(heap.complaints(), IsEmpty()) << pages;
  }
}

class Numa : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, Numa,
                         testing::Values(kSerial, kParNew, kParallel, kParallel + "-XX:+UseLargePages ",
                                         kSerial + "-XX:+UseTransparentHugePages "),
                         name_after_flags);

TEST_P(Numa, PreTouchPutsEachChunkOnItsNodeAndSoDoesResizing) {
  TestHeap heap{GetParam() + kHeap + "-XX:+UseNUMA -XX:+AlwaysPreTouch"};
  expect_chunks_on_their_nodes(heap);
  expect_interleaved(heap.space(SpaceRole::kOld).range);

  const RestrictedTo node_1{{5}};
  for (int blob = 0; blob < 600; ++blob) heap.new_blob(100_KiB);

  EXPECT_GT(heap.heap().obtained().eden_chunks[1].range.size(), 14_MiB);
  expect_chunks_on_their_nodes(heap);
}

TEST_P(Numa, EachThreadsObjectsLieOnItsNodeOrIfThatHasNoMemoryOnAnother) {
  TestHeap heap{GetParam() + kHeap + "-XX:+UseNUMA -XX:-UseTLAB"};
  for (const auto& [cpu, node] : std::map<unsigned, unsigned>{{1, 0}, {6, 1}, {9, 0}, {11, 3}}) {
    const RestrictedTo there{{cpu}};
    for (int blob = 0; blob < 120; ++blob) {
      const Span object = Span::of(heap.new_blob(128_KiB).address(), 128_KiB);
      ASSERT_THAT(bytes_by_node(object), ElementsAre(Key(node))) << "CPU " << cpu << ", object " << blob;
    }
  }
  EXPECT_FALSE(heap.recorder().collections.empty());
}

TEST(Survivors, AreInterleavedAndChunksBoundAlsoAfterTheYoungGenerationHasChangedSize) {
  TestHeap heap{kSerial + "-Xms12m -Xmx96m -XX:+UseNUMA -XX:+AlwaysPreTouch"};
  Local live{heap.mutator(), heap.new_blob(24_MiB)};
  const auto collect_and_check = [&] {
    heap.collect_full();
    expect_chunks_on_their_nodes(heap);
    for (const SpaceRole role : {SpaceRole::kFrom, SpaceRole::kTo})
      expect_interleaved(heap.space(role).range);
    return heap.usage().young_capacity();
  };
  EXPECT_GT(collect_and_check(), 12_MiB);
  live.set(Ref{});
  for (int round = 0; round < 3; ++round) collect_and_check();
  EXPECT_LT(collect_and_check(), 6_MiB);
}

TEST(Interleaving, WithoutUseNUMACoversEdenToo) {
  TestHeap heap{kParallel + kHeap + "-XX:+UseNUMAInterleaving -XX:+AlwaysPreTouch"};
  expect_interleaved(heap.space(SpaceRole::kEden).range);
  EXPECT_THAT(heap.heap().obtained().eden_chunks, IsEmpty());
}

TEST(NumaStats, TellLocalCopiesFromRemoteOnes) {
  for (const unsigned mutator_cpu : {4, 10}) {
    TestHeap heap{
        "-XX:+UseParallelGC -XX:ParallelGCThreads=2 -XX:GCPinPolicy=5,6 -XX:+UseNUMA -XX:+NUMAStats " +
        kHeap};
    const RestrictedTo there{{mutator_cpu}};
    const Local list{heap.mutator(), heap.new_list(30'000)};

    heap.collect_young();

    CopyLocality sum;
    for (const WorkerFigures& worker : heap.last().workers) {
      sum = {sum.located + worker.locality.located, sum.from_remote + worker.locality.from_remote,
             sum.to_remote + worker.locality.to_remote};
    }
    EXPECT_EQ(sum.located, 30'000U);
    EXPECT_EQ(sum.from_remote, mutator_cpu == 4 ? 0U : 30'000U);
    EXPECT_NEAR(static_cast<double>(sum.to_remote), 20'000, 1000)
        << "survivors are interleaved over three nodes";
  }
}

TEST(TbbExecutor, AMutatorThatWorksInTheArenaDoesNotStayOnTheWorkersNode) {
  TestHeap heap{kParallel + kHeap + "-XX:GCExecutor=tbb -XX:GCPinPolicy=0,1"};
  const Local list{heap.mutator(), heap.new_list(100)};
  int moved = 0;
  for (int round = 0; round < 20; ++round) {
    { const RestrictedTo node_3{{10}}; }
    heap.collect_young();
    moved += static_cast<int>(sched_getcpu() < 4);
  }
  EXPECT_LT(moved, 10) << "the scheduler may move it now and then";
}

TEST(LargePages, BackTheHeapAndGoBackToThePool) {
  const std::size_t before = free_huge_pages();
  {
    TestHeap heap{kParallel + kHeap + "-XX:+UseLargePages -XX:LargePageSizeInBytes=2m"};
    EXPECT_EQ(before - free_huge_pages(), 32U);
    EXPECT_THAT(mapping_field(heap.space(SpaceRole::kEden).top, "KernelPageSize:"), HasSubstr(" 2048 kB"));
    EXPECT_EQ(heap.heap().obtained().page_size, 2_MiB);
    EXPECT_EQ(heap.heap().obtained().in_large_pages, 64_MiB);
    EXPECT_THAT(heap.complaints(), IsEmpty());
  }
  EXPECT_EQ(free_huge_pages(), before);
}

TEST(LargePages, ServeAHeapThatGrowsAndShrinksInSmallerStepsAboveAHeapBase) {
  TestHeap heap{kSerial + "-Xms6m -Xmx96m -XX:+UseLargePages -XX:HeapBaseMinAddress=40g"};
  const Local list{heap.mutator(), heap.new_list(1000)};
  for (int round = 0; round < 2; ++round) {
    Local live{heap.mutator(), heap.new_blob(24_MiB)};
    heap.collect_full();
    EXPECT_GT(heap.heap().obtained().in_large_pages, 40_MiB);
    live.set(Ref{});
    for (int step = 0; step < 4; ++step) heap.collect_full();
    EXPECT_LT(heap.heap().obtained().in_large_pages, 24_MiB);
  }
  EXPECT_TRUE(heap.is_list(list, 1000));
}

TEST(LargePages, FallBackWithOneWarningIfThePoolIsShort) {
  TestHeap heap{kParallel + "-Xms32m -Xmx256m -XX:+UseLargePages"};
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.collect_full();

  EXPECT_THAT(heap.complaints(), ElementsAre(HasSubstr("128 free pages")));
  EXPECT_EQ(heap.heap().obtained().page_size, kPage);
  EXPECT_EQ(heap.heap().obtained().reference_mode, ReferenceMode::kUnscaled);
  EXPECT_TRUE(heap.is_list(list, 1000));
}

TEST(LargePages, ComeFromAnotherNodeOnceAChunksOwnHasNoneLeft) {
  const RestrictedTo node_3{{10, 11}};
  TestHeap heap{kSerial + "-Xms160m -Xmx160m -Xmn128m -XX:+UseLargePages -XX:+UseNUMA"};
  heap.new_blob(90_MiB);

  EXPECT_EQ(bytes_by_node(heap.space(SpaceRole::kEden).range).at(3), 64_MiB);
  EXPECT_EQ(heap.heap().obtained().in_large_pages, 160_MiB);
}

TEST(LargePages, OfTheTransparentKindAreReportedOnceTheyBackTheHeap) {
  TestHeap heap{kParallel + kHeap + "-XX:+UseTransparentHugePages -XX:+AlwaysPreTouch"};
  EXPECT_EQ(heap.heap().obtained().page_size, 2_MiB);
  EXPECT_THAT(mapping_field(heap.space(SpaceRole::kEden).top, "AnonHugePages:"), Not(HasSubstr(" 0 kB")));
}

}  // namespace
}  // namespace gclab::test
