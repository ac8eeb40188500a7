// Eden's chunks, on a described machine in which each real CPU is a node. tests/guest checks where pages go.
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <gclab/numa/detail/node_shares.hpp>
#include <gclab/numa/eden.hpp>

#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

TEST(ChunkLayout, CoversEdenOnPageBoundariesWhateverTheShares) {
  std::mt19937 random{1};
  for (int round = 0; round < 2000; ++round) {
    std::vector<Bytes> allocated(1 + random() % 64);
    detail::NodeShares shares{allocated.size(), static_cast<unsigned>(random() % 101)};
    for (int sample = 0; sample < 4; ++sample) {
      for (Bytes& bytes : allocated) bytes = {random() % 3 == 0 ? random() : 0};
      shares.sample(allocated);
    }
    const Span eden =
        Span::of(Address{} + 64_KiB * (1 + random() % 999), 64_KiB * (1 + random() % (1 << round % 20)));

    const std::vector<Span> chunks = shares.divide(eden, PageKind::kHugetlb, 2_MiB);

    ASSERT_EQ(chunks.size(), allocated.size());
    Address next = eden.start;
    for (const Span chunk : chunks) {
      ASSERT_EQ(chunk.start, next) << "round " << round;
      ASSERT_LE(chunk.start, chunk.end) << "round " << round;
      ASSERT_TRUE(next == eden.start || next == align_down(next, 2_MiB)) << "round " << round;
      ASSERT_TRUE(!chunk.empty() || enclosed(eden, 2_MiB).size() / 2_MiB < chunks.size())
          << "round " << round;
      next = chunk.end;
    }
    ASSERT_EQ(next, eden.end);
  }
}

TEST(NumaEden, KeepsObjectsThatLieInWhatItHasGainedBelowItsChunks) {
  HeapContext heap{builtin_collectors(), {.flags = {"-XX:+UseNUMA", "-Xmx16m"}}};
  const Span whole = heap.memory.commit_initial(heap.memory.reserved());
  Eden eden{heap, {whole.start + 8_MiB, whole.end}};
  {
    const Eden::Joined pause{eden};
    eden.set_range(whole);
    fill(eden.space_to_refill().claim(1_MiB));
  }
  EXPECT_EQ(eden.used(), 1_MiB);
  const Eden::Joined pause{eden};
  EXPECT_EQ(eden.space().used_span(), Span::of(whole.start, 1_MiB));
}

TEST(ChunkLayout, SplitsTransparentPagesOnlyInASmallEden) {
  const auto first_of_three = [](Bytes eden) {
    return detail::NodeShares{3, 20}
        .divide(Span::of({}, eden), PageKind::kTransparentHuge, 2_MiB)
        .front()
        .size();
  };
  EXPECT_EQ(first_of_three(3_MiB), 1_MiB);
  EXPECT_EQ(first_of_three(63_MiB), 20_MiB);
}

/// Two CPUs, on the nodes 0 and 2.
class NumaEden : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (cpus_.size() < 2) GTEST_SKIP() << "it needs two CPUs";
    machine_.emplace(fmt::format("numa:2(indexes=0,2) pu:1(indexes={},{})", cpus_[0], cpus_[1]).c_str());
  }

  static std::string flags(const std::string& more = "") {
    return GetParam() + kSmall + "-XX:+UseNUMA " + more;
  }
  static std::vector<MemoryReport::EdenChunk> chunks(TestHeap& heap) {
    return heap.heap().obtained().eden_chunks;
  }

  /// The second node's chunk, once the first node has done all the allocating for some cycles.
  Bytes idle_chunk(const std::string& more, Bytes allocated) const {
    TestHeap heap{flags(more)};
    const RestrictedTo first{{cpus_[0]}};
    heap.make_garbage(allocated);
    return chunks(heap)[1].range.size();
  }

  const Cpus cpus_ = allowed_cpus();
  std::optional<DescribedMachine> machine_;
};

INSTANTIATE_TEST_SUITE_P(Collectors, NumaEden, testing::Values(kSerial, kParNew, kParallel),
                         name_after_flags);

TEST_P(NumaEden, ServesEachThreadFromItsOwnNodesChunkAndCountsWhatItTakes) {
  TestHeap heap{flags("-XX:-UseTLAB")};
  for (const std::size_t node : {1, 0}) {
    const RestrictedTo there{{cpus_[node]}};
    for (int blob = 0; blob < 1000 * (node == 0 ? 3 : 8); ++blob) {
      const Address object = heap.new_blob(1_KiB).address();
      ASSERT_TRUE(heap.space(SpaceRole::kEden).chunks[node].range.contains(object)) << blob;
    }
  }
  EXPECT_FALSE(heap.recorder().collections.empty());
  EXPECT_EQ(chunks(heap)[0].allocated, 3000_KiB);
  EXPECT_EQ(chunks(heap)[1].allocated, 8000_KiB);
}

TEST_P(NumaEden, IsNeverReportedAsBoundOnADescribedMachine) {
  TestHeap heap{flags()};
  EXPECT_THAT(chunks(heap), ElementsAre(testing::FieldsAre(0, false, testing::_, 0_B),
                                        testing::FieldsAre(2, false, testing::_, 0_B)));
  EXPECT_THAT(heap.complaints(), ElementsAre(testing::HasSubstr("not placed")));
}

TEST_P(NumaEden, DoesNotCountTheGapsBetweenChunksAsUsed) {
  TestHeap heap{flags("-XX:-UseTLAB")};
  const RestrictedTo second{{cpus_[1]}};
  const Local blob{heap.mutator(), heap.new_blob(1_KiB)};

  heap.collect_young();

  EXPECT_EQ(heap.last().before.young_used(), 1_KiB);
}

TEST_P(NumaEden, GivesMostOfItselfToTheNodeThatAllocates) {
  EXPECT_LT(idle_chunk("", 100_MiB), 512_KiB);
  EXPECT_GE(idle_chunk("", 100_MiB), 128_KiB);
  EXPECT_EQ(idle_chunk("-XX:-UseAdaptiveNUMAChunkSizing", 100_MiB), 3_MiB);
}

TEST_P(NumaEden, FollowsAsFastAsNUMAChunkResizeWeightSays) {
  EXPECT_EQ(idle_chunk("-XX:NUMAChunkResizeWeight=100", 4_MiB), 192_KiB);
  EXPECT_GT(idle_chunk("-XX:NUMAChunkResizeWeight=20", 4_MiB), 1_MiB);
}

TEST_P(NumaEden, HoldsAnObjectThatNoChunkDoesWithoutAFullCollection) {
  TestHeap heap{flags("-XX:NUMAChunkResizeWeight=100")};
  const Local in_the_way{heap.mutator(), heap.new_blob(7_MiB)};  // Of the old generation.
  const Local large{heap.mutator(), heap.new_blob(5_MiB)};

  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, large));
  EXPECT_THAT(heap.take_outline(), ElementsAre("young Allocation Failure"));
  heap.collect_full();
  EXPECT_EQ(Mutator::size(large), 5_MiB);
}

TEST_P(NumaEden, HoldsAsMuchAsAPlainEdenBeforeItRunsOut) {
  const auto capacity = [this](const std::string& all_flags) {
    TestHeap heap{all_flags + " -XX:-VerifyBeforeGC"};
    const RestrictedTo first{{cpus_[0]}};
    const Local blobs{heap.mutator(), heap.mutator().allocate_references(1000)};
    std::size_t count = 0;
    while (const Ref blob = heap.mutator().try_allocate_array<char>(100'000))
      heap.mutator().store(blobs, count++, blob);
    return static_cast<double>(count);
  };
  EXPECT_NEAR(capacity(flags()), capacity(flags("-XX:-UseNUMA")), 2);
}

TEST_P(NumaEden, ServesACriticalSectionFromEveryChunk) {
  TestHeap heap{flags()};
  const RestrictedTo first{{cpus_[0]}};
  const CriticalSection pinned{heap.mutator()};
  while (heap.mutator().try_allocate_array<char>(1000)) {
  }
  EXPECT_GT(heap.space(SpaceRole::kEden).used(), 6_MiB - 2_KiB);
}

TEST_P(NumaEden, KeepsItsObjectsWhileTheHeapGrowsAndShrinksAndThreadsMove) {
  TestHeap heap{GetParam() + "-Xms8m -Xmx96m -XX:+UseNUMA -XX:+AlwaysPreTouch -XX:-VerifyBeforeGC"};
  const Local list{heap.mutator(), heap.new_list(1000)};
  for (std::size_t round = 0; round < 12; ++round) {
    const RestrictedTo there{{cpus_[round % 2]}};
    const Local live{heap.mutator(), heap.new_blobs(round % 6 == 0 ? 24_MiB : 1_MiB)};
    heap.collect_full();
    const SpaceUsage eden = heap.space(SpaceRole::kEden);
    EXPECT_EQ((Span{eden.chunks[0].range.start, eden.chunks[1].range.end}), eden.range);
    EXPECT_EQ(eden.chunks[0].range.end, eden.chunks[1].range.start);
  }
  EXPECT_TRUE(heap.is_list(list, 1000));
}

TEST_P(NumaEden, ServesACpuThatTheTopologyLacks) {
  machine_.emplace("numa:2(indexes=0,2) pu:1(indexes=8000,8001)");
  TestHeap heap{flags()};
  const Local list{heap.mutator(), heap.new_list(1000)};
  heap.make_garbage(10_MiB);
  EXPECT_TRUE(heap.is_list(list, 1000));
}

}  // namespace
}  // namespace gclab::test
