// What mutators see while Shenandoah marks and moves objects.
#include <deque>

#include <gclab/core/os/libc.hpp>

#include "support/shenandoah_heap.hpp"

namespace gclab::test {
namespace {

class Moving : public testing::Test {
 protected:
  ShenandoahHeap heap_;
  Mutator& mutator_ = heap_.mutator();
};

TEST_F(Moving, ACycleHasThreePausesBetweenItsPhases) {
  const Local list{mutator_, heap_.new_list(10'000)};
  const Ref before = list.get();
  heap_.run_cycles();

  Outline outline = heap_.journal().outline();
  outline.erase(std::unique(outline.begin(), outline.end()), outline.end());
  EXPECT_EQ(outline, (Outline{"reset", "init-mark", "mark", "final-mark", "clear-references", "choose",
                              "init-evacuation", "evacuate", "update", "cleanup"}));
  EXPECT_NE(list.get(), before);
  EXPECT_TRUE(heap_.is_list(list, 10'000));
  EXPECT_EQ(heap_.metric("copied"), 10'000 * real(heap_.node_type().size()));
}

TEST_F(Moving, ALoadCopiesItsObjectAndHealsTheSlot) {
  const Local parent{mutator_, heap_.new_parent_of(7)};
  heap_.run_to("evacuate");
  const Ref original = heap_.peek(parent, kLeft);

  const Ref child = mutator_.load(parent, kLeft);

  EXPECT_NE(child, original);
  EXPECT_EQ(heap_.peek(parent, kLeft), child);
  EXPECT_EQ(heap_.value_of(child), 7);
}

TEST_F(Moving, AHashAndAWriteThroughARawViewOutlastTheMove) {
  const Local parent{mutator_, heap_.new_parent_of(7)};
  mutator_.store(parent, kRight, heap_.new_node(8));
  const std::uint32_t early = mutator_.identity_hash(mutator_.load(parent, kLeft));
  heap_.run_to("evacuate");
  const std::uint32_t late = mutator_.identity_hash(mutator_.load(parent, kRight));
  Mutator::data(mutator_.load(parent, kLeft), heap_.node_type()) = 70;

  heap_.run_cycles(2);

  EXPECT_EQ(mutator_.identity_hash(mutator_.load(parent, kLeft)), early);
  EXPECT_EQ(mutator_.identity_hash(mutator_.load(parent, kRight)), late);
  EXPECT_EQ(heap_.value_of(mutator_.load(parent, kLeft)), 70);
}

TEST_F(Moving, CompareAndSwapKnowsAnObjectByItsOldAddress) {
  const Local parent{mutator_, heap_.new_parent_of(7)};
  const Local child{mutator_, mutator_.load(parent, kLeft)};
  heap_.run_to("evacuate");
  ASSERT_NE(heap_.peek(parent, kLeft), child.get());

  EXPECT_FALSE(mutator_.compare_and_swap(parent, kRight, child, parent));
  EXPECT_TRUE(mutator_.compare_and_swap(parent, kLeft, child, parent));

  heap_.run_cycles();
  EXPECT_EQ(mutator_.load(parent, kLeft), parent.get());
}

TEST_F(Moving, MarkingFindsAnObjectThatIsHiddenInANewOne) {
  const Local parent{mutator_, heap_.new_parent_of(7)};
  heap_.run_to("mark");
  const Local fresh{mutator_, heap_.new_node(1)};
  mutator_.store(fresh, kLeft, mutator_.load(parent, kLeft));
  mutator_.store(parent, kLeft, Ref{});

  heap_.run_cycles();

  EXPECT_EQ(heap_.value_of(mutator_.load(fresh, kLeft)), 7);
}

TEST_F(Moving, OfManyGlobalsAPauseTakesFewAndAReaderTakesItsOwn) {
  std::deque<Global> globals;
  for (int value = 0; value < 1000; ++value) globals.emplace_back(mutator_, heap_.new_node(value));
  const Ref original = globals[500].get();
  heap_.run_to("mark");
  const Global heir{std::move(globals[998])};
  const Local reader{mutator_, globals[999]};
  globals.pop_back();

  heap_.run_to("evacuate");
  EXPECT_FALSE(header_of(original).is_forwarded());
  EXPECT_NE(globals[500].get(), original);
  globals[501].set(globals[500]);
  heap_.run_cycles();

  EXPECT_EQ(heap_.value_of(heir), 998);
  EXPECT_EQ(heap_.value_of(reader), 999);
  for (int value = 0; value < 998; ++value)
    ASSERT_EQ(heap_.value_of(globals[value]), value == 501 ? 500 : value);
}

TEST_F(Moving, AMutatorsOwnRootsAreTakenOutsideThePauseAndOthersInIt) {
  std::array<Ref, 2> roots{heap_.new_node(1), heap_.new_node(2)};
  const std::array before = roots;
  const detail::Runtime& runtime = detail::Internals::runtime(heap_.heap());
  // The time paused grows when a pause ends, and the first shows it.
  std::array<double, 2> paused_at_last_call{};
  const auto list = [&](std::size_t index) {
    return [&, index](RootSource::Visitor visit) {
      paused_at_last_call.at(index) = runtime.pauses.seconds();
      visit({&roots.at(index), 1});
    };
  };
  const RootSource own{mutator_, list(0)};
  const RootSource shared{heap_.heap(), list(1)};

  heap_.run_to("evacuate");

  EXPECT_GT(paused_at_last_call[0], paused_at_last_call[1]);
  for (const std::size_t index : {0, 1}) {
    EXPECT_NE(roots.at(index), before.at(index));
    EXPECT_EQ(heap_.value_of(roots.at(index)), index + 1);
  }
}

TEST_F(Moving, EvacuationWaitsForACriticalSection) {
  const Local node{mutator_, heap_.new_node(1)};
  const Ref before = node.get();
  heap_.run_to("choose");
  {
    const CriticalSection section{mutator_};
    heap_.close_at("evacuate");
    heap_.await([&] { return heap_.journal().count("init-evacuation") == 1; });
    EXPECT_EQ(node.get(), before);
  }
  heap_.run_to("evacuate");

  EXPECT_NE(node.get(), before);
  EXPECT_EQ(heap_.journal().count("degenerated"), 0);
}

TEST_F(Moving, ASectionThatOpensDuringEvacuationHoldsNothingUp) {
  const Local parent{mutator_, heap_.new_parent_of(7)};
  heap_.run_to("evacuate");
  const CriticalSection section{mutator_};
  const std::int64_t* const raw = &Mutator::data(mutator_.load(parent, kLeft), heap_.node_type());

  heap_.run_cycles();

  EXPECT_EQ(raw, &Mutator::data(mutator_.load(parent, kLeft), heap_.node_type()));
  EXPECT_EQ(*raw, 7);
}

TEST(MovingWithoutRoom, MutatorsAgreeOnEachObjectThoughSomeFailToCopyIt) {
  constexpr std::size_t kCount = 2000;
  ShenandoahHeap heap{kAggressive + "-XX:+G1EvacuationFailureALot -XX:G1EvacuationFailureALotCount=2 " +
                      "-XX:G1EvacuationFailureALotInterval=1 -XX:GCDelayWindows=forwarding"};
  const Global table{heap.mutator(), heap.new_blobs_of(32_B, kCount)};
  heap.run_to("evacuate");
  std::array<std::vector<Ref>, 3> seen;
  {
    const BlockingRegion waiting{heap.mutator()};
    std::vector<std::jthread> threads;
    threads.reserve(seen.size());
    for (std::vector<Ref>& own : seen) {
      threads.emplace_back([&] {
        const Mutator mutator{heap.heap()};
        while (own.size() < kCount) own.push_back(mutator.load(table, own.size()));
      });
    }
  }
  heap.run_cycles();

  EXPECT_EQ(seen[0], seen[1]);
  EXPECT_EQ(seen[0], seen[2]);
  for (std::size_t index = 0; index < kCount; ++index) ASSERT_EQ(heap.peek(table, index), seen[0][index]);
  EXPECT_GT(heap.metric("evacuation_failures"), 0);
  EXPECT_GT(heap.metric("copied_by_mutators"), 0);
  heap.run_cycles(4);  // Old regions then keep objects too.
  EXPECT_GT(heap.metric("mixed_cycles"), 0);
}

TEST_F(Moving, AnOldMarkingOutlastsYoungCyclesThatPausesRun) {
  const Local parent{mutator_, heap_.new_parent_of(7)};
  heap_.collect_full();
  heap_.run_to("mark-old");
  const Local holder{mutator_, heap_.new_node(1)};
  mutator_.store(holder, kLeft, mutator_.load(parent, kLeft));
  for (int round = 0; round < 3; ++round) {
    mutator_.store(parent, kLeft, heap_.new_node(round));  // From the second on, it overwrites a young one.
    heap_.collect_young();
  }
  ASSERT_EQ(heap_.metric("old_markings"), 0);

  heap_.run_to("sweep-old");
  heap_.run_cycles();

  EXPECT_EQ(heap_.metric("mixed_cycles"), 1);
  EXPECT_EQ(heap_.value_of(mutator_.load(holder, kLeft)), 7);
  EXPECT_EQ(heap_.value_of(mutator_.load(parent, kLeft)), 2);
}

TEST_F(Moving, RewritingAnOldSlotForEverLogsLittle) {
  if (detail::malloc_in_use() == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  const Local parent{mutator_, heap_.new_parent_of(7)};
  heap_.collect_full();
  heap_.run_to("mark");
  const Bytes before = heap_.heap().obtained().native.allocated;

  for (int round = 0; round < 1'000'000; ++round) mutator_.store(parent, kLeft, mutator_.load(parent, kLeft));

  EXPECT_LT(heap_.heap().obtained().native.allocated, before + 2_MiB);
}

}  // namespace
}  // namespace gclab::test
