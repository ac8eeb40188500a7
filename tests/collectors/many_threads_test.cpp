// What keeps many workers and mutators from waiting in a line. It is all counted, and nothing is timed.
#include <latch>

#include <gmock/gmock.h>

#include <gclab/collectors/toolkit/spaces/plab.hpp>

#include "support/g1_heap.hpp"
#include "support/sample.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

const std::string kSimulated = "-XX:GCExecutor=simulated -XX:GCSimulationSeed=1 -XX:-VerifyBeforeGC ";

std::uint64_t contended_writes(const CollectionEvent& collection, std::string_view name) {
  const auto found = std::ranges::find(collection.contention, name, &Contention::name);
  return found != collection.contention.end() ? found->writes : 0;
}

Ref new_wide_array(TestHeap& heap, std::size_t nodes) {
  const Local array{heap.mutator(), heap.mutator().allocate_references(nodes)};
  for (std::size_t index = 0; index < nodes; ++index) heap.mutator().store(array, index, heap.new_node(0));
  return array.get();
}

TEST(ManyWorkers, BuffersStartSmallAndGrowSoThatTheyWasteLittleAndAreRefilledSeldom) {
  const auto refills_and_waste = [](unsigned workers, Bytes copied) {
    std::vector<std::uint64_t> memory(8_MiB / kWord);
    Space space{Span::of(Address::of(memory.data()), 8_MiB)};
    Plab plab = Plab{space, 32_KiB}.suit(workers);
    std::size_t refills = 0;
    for (Bytes done; done < copied; done += 32_B) {
      refills += plab.has_room(32_B) ? 0 : 1;
      plab.allocate(32_B);
    }
    return std::pair{refills, space.used() - copied};
  };
  EXPECT_EQ(refills_and_waste(7, 1_KiB).second, 31_KiB);
  EXPECT_EQ(refills_and_waste(64, 1_KiB).second, 1_KiB);
  EXPECT_EQ(refills_and_waste(7, 4_MiB).first, 128U);
  EXPECT_LT(refills_and_waste(64, 4_MiB).first, 96U);
  EXPECT_LT(refills_and_waste(64, 300_KiB).second, 300_KiB / 8);
}

TEST(ManyWorkers, WasteLessOfTheSurvivorSpaceUnderResizePLAB) {
  for (const std::string& collector : {kParallel, std::string{"-XX:+UseG1GC "}}) {
    const auto survivors = [&](const char* flag) {
      TestHeap heap{collector + kSimulated + "-Xms128m -Xmx128m -Xmn64m -XX:ParallelGCThreads=64 " +
                    "-XX:GCSimulatedWakeNanos=0 -XX:GCSimulatedWakerNanos=0 " + flag};
      const Local array{heap.mutator(), new_wide_array(heap, 50'000)};
      heap.collect_young();
      return heap.last().after.young_used() - heap.last().survived.value_or(0_B);
    };
    EXPECT_LT(survivors("-XX:+ResizePLAB") * 3, survivors("-XX:-ResizePLAB")) << collector;
  }
}

TEST(ManyWorkers, ClaimCleanCardsInAFewStrides) {
  TestHeap heap{kParallel + kSimulated + "-Xms256m -Xmx256m -Xmn8m -XX:ParallelGCThreads=64"};
  const Local old{heap.mutator(), heap.mutator().allocate_references(32'000'000)};
  heap.collect_young();
  EXPECT_THAT(contended_writes(heap.last(), "the next task's number"),
              testing::AllOf(testing::Gt(0U), testing::Le(5U * 64)));
}

TEST(ManyWorkers, TakeSeveralBlocksAtOnceButOnlyAsTheyNeedThem) {
  TestHeap heap{kStickyImmix + kSimulated + "-Xms512m -Xmx512m -XX:ParallelGCThreads=16"};
  const Local array{heap.mutator(), new_wide_array(heap, is_sampled() ? 700'000 : 1'000'000)};
  const double before = heap.metric("free_blocks_taken");
  heap.collect_young();
  const double taken = heap.metric("free_blocks_taken") - before;
  EXPECT_LT(contended_writes(heap.last(), "the lock on the free blocks"), taken * 0.6);
  EXPECT_LT(taken * 32 * 1024, heap.metric("young_copied") * 1.3);
}

TEST(ManyWorkers, G1SkipsAZoneUntilOneOfItsCardsIsMarked) {
  G1Heap heap;
  const Local old{heap.mutator(), heap.new_node(1)};
  const auto is_skipped = [&] {
    return Zones{detail::Internals::runtime(heap.heap()).collector->barrier()}.is(old.get().address(),
                                                                                  Zones::kClean);
  };
  heap.collect_young();
  heap.collect_young();
  EXPECT_TRUE(is_skipped());

  heap.mutator().store(old, kLeft, heap.new_node(2));
  EXPECT_FALSE(is_skipped());
  heap.collect_young();
  EXPECT_EQ(heap.value_of(heap.mutator().load(old, kLeft)), 2);
  EXPECT_TRUE(is_skipped());
}

TEST(ManyMutators, AllThatSleepOnOneWordOrOnTheirOwnAreWoken) {
  std::vector<std::atomic<std::uint32_t>> words(41);
  std::atomic<int> woken{0};
  {
    std::vector<std::jthread> sleepers;
    for (std::size_t index = 0; index < 80; ++index) {
      sleepers.emplace_back([&, &word = words[std::min<std::size_t>(index, 40)]] {
        while (word == 0) detail::park(word, 0);
        ++woken;
      });
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{20});
    for (auto& word : words) word = 1;
    detail::unpark_all(words.back());
    EXPECT_TRUE(eventually([&] { return woken >= 40; }));
    for (auto& word : words) detail::line_up(word);
    detail::wake_line();
  }
  EXPECT_EQ(woken, 80);
}

TEST(ManyMutators, ShareOnePauseWhenTheyFindEdenFullTogether) {
  const int count = is_sampled() ? 32 : 256;
  for (const std::string& collector : {kParallel, kStickyImmix, std::string{"-XX:+UseG1GC "}}) {
    TestHeap heap{collector + "-Xms128m -Xmx128m -Xmn32m -XX:-UseAdaptiveSizePolicy -XX:-VerifyBeforeGC"};
    {
      const BlockingRegion away{heap.mutator()};
      std::latch attached{count};
      std::vector<std::jthread> threads;
      threads.reserve(count);
      for (int index = 0; index < count; ++index) {
        threads.emplace_back([&, index] {
          Mutator mutator{heap.heap()};
          const Local kept{mutator, heap.new_node(mutator, index)};
          {
            const BlockingRegion waiting{mutator};
            attached.arrive_and_wait();
          }
          for (Bytes done; done < 256_MiB / count; done += 1_KiB) mutator.allocate_references(254);
          EXPECT_EQ(heap.value_of(kept), index);
        });
      }
    }
    EXPECT_THAT(heap.recorder().pauses.size(), testing::AllOf(testing::Ge(6U), testing::Le(24U)))
        << collector;
  }
}

}  // namespace
}  // namespace gclab::test
