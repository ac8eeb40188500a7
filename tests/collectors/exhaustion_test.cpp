// Running out of memory, under every collector.
#include <atomic>
#include <limits>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// Leaves out a cycle's pauses. Unlike the recorder, it may be read while one runs.
struct CollectionCounter final : EventSink {
  void on_pause(const PauseEvent& pause) override {
    for (const CollectionEvent& collection : pause.collections) {
      if (collection.kind.is_young || collection.kind == CollectionKind::kFull) ++count;
    }
  }
  std::atomic<int> count = 0;
};

class Exhaustion : public testing::TestWithParam<std::string> {
 protected:
  CollectionCounter collections_;
};
INSTANTIATE_TEST_SUITE_P(Collectors, Exhaustion, every_collector(), name_after_flags);
INSTANTIATE_TEST_SUITE_P(Concurrent, Exhaustion,
                         testing::Values(kCms, "-XX:+UseG1GC -XX:ParallelGCThreads=2 ", kImmix, kStickyImmix,
                                         kLxr, kShenandoah),
                         name_after_flags);

TEST_P(Exhaustion, AnswersARequestPastTheHeapOrWhoseSizeWrapsAfterFewCollections) {
  constexpr std::size_t kMost = std::numeric_limits<std::size_t>::max();
  TestHeap heap{GetParam() + "-Xms8m -Xmx16m"};
  heap.heap().subscribe(collections_);
  Mutator& mutator = heap.mutator();
  const Local list{mutator, heap.new_list(100)};
  for (const std::size_t length : {(16_MiB).count, (512_MiB).count, (1_GiB).count, (4_GiB).count - 1,
                                   (4_GiB).count, (Header::kMaxSize - kWord).count, Header::kMaxSize.count,
                                   kMost / 8 + 1, kMost / 4 + 1, kMost / 2 + 1, kMost - 7, kMost}) {
    collections_.count = 0;
    EXPECT_FALSE(mutator.try_allocate_array<char>(length)) << length;
    EXPECT_LE(collections_.count, 5) << length;
    EXPECT_FALSE(mutator.try_allocate_references(length)) << length;
    EXPECT_THROW(mutator.allocate_references(length), OutOfMemory) << length;
    EXPECT_THROW(mutator.allocate_array<std::uint64_t>(length), OutOfMemory) << length;
  }
  EXPECT_TRUE(heap.is_list(heap.new_list(100), 100));
  EXPECT_TRUE(heap.is_list(list, 100));
}

TEST_P(Exhaustion, TellsAFullHeapFromAnArrayThatNoHeapHolds) {
  TestHeap heap{GetParam() + "-Xmx16m"};
  EXPECT_THAT([&] { heap.new_blob(17_MiB); }, runs_out_of(Shortage::kHeap));
  EXPECT_THAT([&] { heap.new_blob(64_GiB); }, runs_out_of(Shortage::kArraySize));
}

TEST_P(Exhaustion, LeavesTheHeapAsGoodAsNewAHundredTimesOver) {
  TestHeap heap{GetParam() + "-Xms4m -Xmx4m -Xmn2m -XX:-VerifyBeforeGC"};
  heap.heap().subscribe(collections_);
  const RecordType type = heap.heap().define_record(2, 1, 32_KiB);
  Mutator& mutator = heap.mutator();
  const auto allocate = [&](bool throwing) {
    try {
      return throwing ? mutator.allocate(type) : mutator.try_allocate(type);
    } catch (const OutOfMemory&) {
      return Ref{};
    }
  };
  for (int round = 0; round < 100; ++round) {
    Local chain{mutator};
    Bytes held;
    while (const Ref link = allocate(round % 2 == 0)) {
      mutator.store(link, 0, chain);
      chain.set(link);
      held += Mutator::size(chain);
    }
    ASSERT_GT(held, 2816_KiB) << "round " << round;
  }
  collections_.count = 0;
  { const CriticalSection nothing_is_pending{mutator}; }
  EXPECT_EQ(collections_.count, 0);
}

}  // namespace
}  // namespace gclab::test
