// Full collections: where objects end up, what may stay dead, and how many threads do it.
#include <algorithm>

#include <gclab/collectors/toolkit/trace/instructions.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

// Without a young collection first, objects reach the old generation in the order of their allocation.
const std::string kInOrder = kSmall + "-XX:-ScavengeBeforeFullGC -XX:-UseTLAB ";

void drop_first(TestHeap& heap, const Local& blobs, Bytes total) {
  for (std::size_t slot = 0; slot < total / 1_KiB; ++slot) heap.mutator().store(blobs, slot, Ref{});
}

Ref last_of(TestHeap& heap, const Local& blobs) {
  return heap.mutator().load(blobs, heap.mutator().reference_count(blobs) - 1);
}

class FullCollection : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, FullCollection, every_collector(), name_after_flags);

TEST_P(FullCollection, SlidesTheLiveObjectsTogetherInAddressOrder) {
  TestHeap heap{GetParam() + kInOrder};
  const Local blobs{heap.mutator(), heap.new_blobs(4_MiB)};
  for (std::size_t slot = 0; slot < 4096; slot += 2) heap.mutator().store(blobs, slot, Ref{});

  heap.collect_full();

  const Address first = heap.space(SpaceRole::kOld).range.start + Mutator::size(blobs);
  for (std::size_t slot = 1; slot < 4096; slot += 2) {
    ASSERT_EQ(heap.mutator().load(blobs, slot).address(), first + 1_KiB * (slot / 2));
  }
  EXPECT_EQ(heap.usage().old_used(), Mutator::size(blobs) + 2_MiB);
  EXPECT_EQ(heap.usage().young_used(), 0_B);
}

TEST_P(FullCollection, LeavesYoungWhatTheOldGenerationCannotHold) {
  TestHeap heap{GetParam() + kInOrder};
  Local large{heap.mutator(), heap.new_blob(7_MiB)};
  const Local blobs{heap.mutator(), heap.new_blobs(3_MiB)};

  heap.collect_full();
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, blobs));
  EXPECT_TRUE(heap.is_in(SpaceRole::kEden, last_of(heap, blobs)));

  large.set(Ref{});
  heap.collect_full();
  EXPECT_EQ(heap.usage().young_used(), 0_B);
}

TEST_P(FullCollection, IsNotRunOnRequestUnderDisableExplicitGC) {
  TestHeap heap{GetParam() + kSmall + "-XX:+DisableExplicitGC"};
  heap.collect_full();
  EXPECT_TRUE(heap.recorder().pauses.empty());
}

TEST(ScavengeBeforeFullGC, PutsAYoungCollectionFirstUnderParallelAlone) {
  const auto outline = [](const std::string& flags) {
    TestHeap heap{kSmall + flags};
    heap.collect_full();
    return heap.take_outline();
  };
  EXPECT_EQ(outline(kParallel), (Outline{"young System.gc()", "full System.gc()"}));
  EXPECT_EQ(outline(kParallel + "-XX:-ScavengeBeforeFullGC"), Outline{"full System.gc()"});
  EXPECT_EQ(outline(kSerial + "-XX:+ScavengeBeforeFullGC"), Outline{"full System.gc()"});
}

/// Which full collection closes a hole that opens at the bottom of the old generation after the first.
int hole_closed_by(const std::string& flags, Bytes hole) {
  TestHeap heap{flags + kInOrder};
  const Local blobs{heap.mutator(), heap.new_blobs(2_MiB)};
  heap.collect_full();
  drop_first(heap, blobs, hole);
  const Bytes used = heap.usage().old_used();
  int collections = 1;
  for (; collections < 10 && heap.usage().old_used() == used; ++collections) heap.collect_full();
  EXPECT_EQ(heap.usage().old_used(), used - hole);
  return collections;
}

TEST(DeadWood, WithinTheRatioStaysUntilTheCollectionThatCompactsCompletely) {
  for (const std::string& collector : {kSerial, kParallelSerialOld}) {
    EXPECT_EQ(hole_closed_by(collector, 300_KiB), 4);
    EXPECT_EQ(hole_closed_by(collector, 600_KiB), 2);
    EXPECT_EQ(hole_closed_by(collector + "-XX:MarkSweepDeadRatio=10 ", 600_KiB), 4);
    EXPECT_EQ(hole_closed_by(collector + "-XX:MarkSweepDeadRatio=0 ", 1_KiB), 2);
    EXPECT_EQ(hole_closed_by(collector + "-XX:MarkSweepAlwaysCompactCount=7 ", 300_KiB), 7);
  }
}

/// Whether a full collection that nobody asked for leaves 4 MiB with a hole in place, below much garbage.
bool keeps_dense_prefix(const std::string& flags, Bytes hole) {
  TestHeap heap{kParallel + kInOrder + flags};
  const Local blobs{heap.mutator(), heap.new_blobs(4_MiB)};
  Local above{heap.mutator(), heap.new_blob(1536_KiB)};
  heap.collect_full();
  drop_first(heap, blobs, hole);
  above.set(heap.new_blob(2_MiB));
  const Ref before = heap.mutator().load(blobs, 2048);

  heap.collect_young();

  EXPECT_EQ(heap.last().cause, hotspot::kErgonomics);
  return heap.mutator().load(blobs, 2048) == before;
}

TEST(DensePrefix, StaysInPlaceIfLittleOfItIsDead) {
  EXPECT_TRUE(keeps_dense_prefix("", 10_KiB));
  EXPECT_FALSE(keeps_dense_prefix("", 1_MiB));
  EXPECT_TRUE(keeps_dense_prefix("-XX:MarkSweepDeadRatio=20", 1_MiB));
}

TEST(DensePrefix, IsNotKeptByAnExplicitCollection) { EXPECT_EQ(hole_closed_by(kParallel, 10_KiB), 2); }

/// The most workers that took part in any of some collections, which ends early once there are several.
std::ptrdiff_t most_workers(const std::string& flags, Collection kind, int attempts) {
  TestHeap heap{flags + kInOrder + "-XX:ParallelGCThreads=4 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC"};
  std::ptrdiff_t most = 0;
  while (attempts-- > 0 && most < 2) {
    const Local blobs{heap.mutator(), heap.new_blobs(900_KiB)};
    heap.mutator().collect(kind);
    most = std::max(most, std::ranges::count_if(heap.last().workers, [](const WorkerFigures& worker) {
                      return worker.cpu.has_value();
                    }));
  }
  return most;
}

TEST(Threads, DefNewTenuredAndPSMarkSweepUseOne) {
  EXPECT_EQ(most_workers(kSerial, Collection::kYoung, 20), 1);
  for (const std::string& collector : {kSerial, kParNew, kParallelSerialOld}) {
    EXPECT_EQ(most_workers(collector, Collection::kFull, 20), 1) << collector;
  }
}

TEST(Threads, ParallelCompactUsesSeveral) { EXPECT_GT(most_workers(kParallel, Collection::kFull, 5000), 1); }

// Both forms of a kernel give the same heap, so only the choice between them can be seen.
TEST(UseCPUExtensions, TurnedOffChoosesThePortableKernels) {
  const auto extended = [](const std::string& flag) {
    return detail::Instructions{TestHeap{kSerial + kSmall + flag}.heap().flags()}.extended();
  };
  EXPECT_FALSE(extended("-XX:-UseCPUExtensions"));
#ifdef __x86_64__
  EXPECT_EQ(extended(""), __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"));
#endif
}

TEST(ParallelCompact, ReclaimsItsDensePrefixOnceInTwentyCollections) {
  TestHeap heap{kParallel + kSmall +
                "-XX:+FullGCALot -XX:FullGCALotInterval=5000 -XX:SurvivorRatio=1 -XX:-VerifyBeforeGC "
                "-XX:-VerifyAfterGC"};
  const Local blobs{heap.mutator(), heap.new_blobs(3_MiB)};
  for (int explicit_ones = 0; explicit_ones < 3; ++explicit_ones) heap.collect_full();
  for (std::size_t index = 0; index < 3000; index += 100) heap.mutator().store(blobs, index, Ref{});
  heap.take_outline();
  // Garbage above the prefix makes leaving that worth while.
  for (int allocation = 0; allocation < 21 * 5000; ++allocation)
    heap.new_blob(allocation % 5000 == 0 ? 3_MiB + 512_KiB : 16_B);
  std::vector<Bytes> used;
  for (const CollectionEvent& collection : heap.recorder().collections) {
    if (collection.kind == CollectionKind::kFull) used.push_back(collection.after.old_used());
  }
  EXPECT_EQ(used.at(19), used.at(0));
  EXPECT_LT(used.at(20), used.at(0));
}

}  // namespace
}  // namespace gclab::test
