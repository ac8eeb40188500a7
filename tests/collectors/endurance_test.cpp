// What must hold however long a heap runs: its native memory levels off, and thrashing ends.

#include <gclab/core/os/libc.hpp>

#include "support/sample.hpp"
#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

class Endurance : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(
    Collectors, Endurance,
    testing::Values(kSerial, kParallel + "-XX:GCExecutor=tasks ", kCms + "-XX:CMSTriggerInterval=0 ",
                    "-XX:+UseG1GC -XX:ParallelGCThreads=2 -XX:InitiatingHeapOccupancyPercent=0 ",
                    kStickyImmix, kLxr + "-XX:LXRWastagePercent=0 ",
                    kShenandoah + "-XX:ShenandoahGCHeuristics=aggressive "),
    name_after_flags);

/// Replaces some of the table's entries, with all that a heap keeps outside itself for an object.
void churn(Mutator& mutator, const Local& table, ReferenceQueue& queue, int round) {
  for (std::size_t index = round % 8; index < mutator.reference_count(table); index += 8) {
    const Local object{mutator, mutator.allocate_array<std::byte>(index % 500)};
    mutator.identity_hash(object);
    const Global held{mutator, object};
    if (index % 3 == 0) queue.finalize(mutator, object);
    mutator.store(table, index, index % 2 == 0 ? object.get() : make_weak_reference(mutator, object, &queue));
  }
  mutator.collect(round % 10 == 0 ? Collection::kFull : Collection::kYoung);
  while (queue.poll(mutator)) continue;
}

TEST_P(Endurance, NativeMemoryLevelsOff) {
  if (detail::malloc_in_use() == 0 || is_sampled()) GTEST_SKIP() << "a sanitizer has replaced malloc";
  Heap heap{builtin_collectors(), GetParam() + kSmall + "-XX:MaxTenuringThreshold=1"};
  Mutator main{heap};
  const Local table{main, main.allocate_references(2000)};
  ReferenceQueue queue{heap};
  const auto native_after = [&](int rounds) {
    for (int round = 1; round <= rounds; ++round) {
      churn(main, table, queue, round);
      const BlockingRegion waiting{main};
      std::jthread{[&] { Mutator{heap}.allocate_references(1); }}.join();
    }
    return heap.obtained().native;
  };
  const MemoryReport::Native early = native_after(100);
  const MemoryReport::Native late = native_after(900);
  EXPECT_GT(early.resident, early.allocated / 2);
  EXPECT_GT(late.side_tables, 16_MiB / 64);
  EXPECT_LT(late.side_tables, 16_MiB / (GetParam().starts_with("-XX:GCCollector") ? 8 : 20));
  // A leak of 128 bytes in each round would show.
  EXPECT_LT(late.allocated, early.allocated + 112_KiB);
  EXPECT_LT(late.resident, early.resident + 2_MiB);
}

/// Fills the heap, and then leaves room for a few objects.
void all_but_fill(TestHeap& heap, Local& head) {
  const RecordType type = heap.heap().define_record(2, 1, 1000_B);
  while (const Ref object = heap.mutator().try_allocate(type)) {
    heap.mutator().store(object, 0, head);
    head.set(object);
  }
  for (int dropped = 0; dropped < 8; ++dropped) head.set(heap.mutator().load(head, 0));
}

const std::string kUnwatched = "-Xmx4m -XX:-UseGCOverheadLimit -XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";

TEST(Thrashing, EndsInOutOfMemoryFromWhichTheHeapRecovers) {
  for (const std::string& collector : {kSerial, kParallel, kCms}) {
    TestHeap heap{collector + kUnwatched + "-XX:GCThrashLimit=20"};
    Local head{heap.mutator()};
    all_but_fill(heap, head);
    try {
      heap.make_garbage(64_MiB);
      ADD_FAILURE() << collector;
    } catch (const OutOfMemory& error) {
      EXPECT_EQ(error.shortage(), Shortage::kThrashLimit) << collector;
    }
    head.set(Ref{});
    heap.make_garbage(16_MiB);
  }
}

TEST(Thrashing, GoesOnAsInHotSpotWithoutTheLimit) {
  TestHeap heap{kSerial + kUnwatched + "-XX:GCThrashLimit=0"};
  Local head{heap.mutator()};
  all_but_fill(heap, head);
  heap.take_outline();
  heap.make_garbage(400_KiB);
  EXPECT_GT(heap.take_outline().size(), 40U);
}

TEST(Thrashing, CountsAPermanentGenerationByItself) {
  TestHeap heap{kSerial +
                    "-Xmx64m -XX:PermSize=2m -XX:MaxPermSize=2m -XX:GCThrashLimit=8 -XX:-VerifyBeforeGC "
                    "-XX:-VerifyAfterGC",
                {.dialect = Dialect::kJdk7}};
  const Local ballast{heap.mutator(), heap.new_blob(34_MiB)};
  const auto churn_permanent = [&] {
    for (int blob = 0; blob < 400; ++blob) heap.new_permanent_blob(64_KiB);
  };
  churn_permanent();
  EXPECT_GT(heap.take_outline().size(), 8U);
  const Local kept{heap.mutator(), heap.new_permanent_blob(2_MiB - 128_KiB)};
  EXPECT_THROW(churn_permanent(), OutOfMemory);
}

TEST(Thrashing, IsNotAHeapThatIsMerelyTight) {
  TestHeap heap{kSerial + kUnwatched + "-XX:GCThrashLimit=20"};
  const Local live{heap.mutator(), heap.new_blobs(3_MiB)};
  heap.make_garbage(64_MiB);
  EXPECT_GT(std::ranges::count(heap.take_outline(), "full Allocation Failure"), 40);
}

}  // namespace
}  // namespace gclab::test
