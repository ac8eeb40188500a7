// References and finalization, which Shenandoah processes while the mutators run.
#include "support/shenandoah_heap.hpp"

namespace gclab::test {
namespace {

/// Of young objects, or of old ones.
class Clearing : public testing::TestWithParam<bool> {
 protected:
  /// Runs until the references made so far are decided on, but not cleared.
  void decide() {
    if (GetParam()) heap_.collect_full();
    held_.set(Ref{});
    heap_.run_to(GetParam() ? "clear-old-references" : "clear-references");
  }
  /// It lives until then.
  Ref new_doomed(std::int64_t value) {
    const Local node{mutator_, heap_.new_node(value)};
    const Ref cell = heap_.new_node(0);
    mutator_.store(cell, kLeft, node);
    mutator_.store(cell, kRight, held_);
    held_.set(cell);
    return node.get();
  }

  ShenandoahHeap heap_;
  Mutator& mutator_ = heap_.mutator();
  ReferenceQueue queue_{heap_.heap()};
  Local held_{mutator_};
};
INSTANTIATE_TEST_SUITE_P(Shenandoah, Clearing, testing::Bool(),
                         [](const auto& setting) { return setting.param ? "Old" : "Young"; });

TEST_P(Clearing, ADeadReferentIsGoneForMutatorsBeforeItsSlotIsCleared) {
  const Local weak{mutator_, make_weak_reference(mutator_, new_doomed(1), &queue_)};
  const Local live{mutator_, heap_.new_node(2)};
  const Local weak_to_live{mutator_, make_weak_reference(mutator_, live)};
  decide();

  ASSERT_TRUE(heap_.peek(weak, 0));
  EXPECT_TRUE(is_cleared(mutator_, weak));
  EXPECT_FALSE(referent(mutator_, weak));
  EXPECT_EQ(referent(mutator_, weak_to_live), live.get());
  heap_.run_cycles();
  EXPECT_FALSE(heap_.peek(weak, 0));
  EXPECT_EQ(queue_.poll(mutator_), weak.get());
  EXPECT_FALSE(queue_.poll(mutator_));
}

TEST_P(Clearing, ALoadThatIsSuspendedUntilAllIsClearedGivesNull) {
  const Local weak{mutator_, make_weak_reference(mutator_, new_doomed(1))};
  decide();
  ASSERT_TRUE(heap_.peek(weak, 0));  // The first half of a load.

  heap_.run_to(GetParam() ? "sweep-old" : "choose");

  EXPECT_TRUE(detail::Mutators::part_of(detail::Internals::state(mutator_)).has_lapsed(weak.get()));
}

TEST_P(Clearing, WhatOnlyFinalizationKeepsIsGoneForAWeakReferenceAlone) {
  Local object{mutator_, new_doomed(1)};
  queue_.finalize(mutator_, object);
  const Local weak{mutator_, make_weak_reference(mutator_, object)};
  const Local phantom{mutator_, make_phantom_reference(mutator_, object)};
  const Local ephemeron{mutator_, make_ephemeron(mutator_, object, new_doomed(2))};
  object.set(Ref{});
  decide();

  EXPECT_FALSE(referent(mutator_, weak));
  EXPECT_FALSE(is_cleared(mutator_, phantom));
  EXPECT_EQ(heap_.value_of(ephemeron_value(mutator_, ephemeron)), 2);
  heap_.run_to("evacuate");
  object.set(queue_.poll(mutator_));
  heap_.run_cycles();
  EXPECT_EQ(heap_.value_of(object), 1);
  EXPECT_EQ(referent(mutator_, ephemeron), object.get());
}

TEST_P(Clearing, AChainOfEphemeronsLivesAsFarAsItsKeysDo) {
  constexpr std::size_t kLength = 300;
  const Local ephemerons{mutator_, mutator_.allocate_references(kLength)};
  const Local first_key{mutator_, heap_.new_node(0)};
  Local key{mutator_, first_key};
  for (std::size_t index = 0; index < kLength; ++index) {
    if (index == kLength / 2) key.set(new_doomed(-1));
    const Local value{mutator_, new_doomed(static_cast<std::int64_t>(index))};
    mutator_.store(ephemerons, index * 7 % kLength, make_ephemeron(mutator_, key, value));
    key.set(value);
  }
  key.set(Ref{});
  decide();

  for (std::size_t index = 0; index < kLength; ++index) {
    const Ref value = ephemeron_value(mutator_, mutator_.load(ephemerons, index * 7 % kLength));
    ASSERT_EQ(value ? heap_.value_of(value) : -1,
              index < kLength / 2 ? static_cast<std::int64_t>(index) : -1);
  }
  heap_.collect_full();  // The verifier would find a key that is still watched.
}

TEST(ClearingInACycle, AWeakLoadDuringMarkingKeepsItsObject) {
  ShenandoahHeap heap;
  const Local weak{heap.mutator(), make_weak_reference(heap.mutator(), heap.new_parent_of(7))};
  heap.run_to("mark");
  const Local parent{heap.mutator(), referent(heap.mutator(), weak)};

  heap.run_cycles();

  EXPECT_EQ(referent(heap.mutator(), weak), parent.get());
  EXPECT_EQ(heap.value_of(heap.mutator().load(parent, kLeft)), 7);
}

TEST(ClearingInACycle, MarkingEndsThoughAMutatorKeepsLoadingWeakly) {
  constexpr std::size_t kCount = 100'000;
  ShenandoahHeap heap{kAggressive + "-XX:-VerifyBeforeGC -XX:-VerifyAfterGC -XX:-VerifyDuringGC"};
  Mutator& mutator = heap.mutator();
  const Local cache{mutator, mutator.allocate_references(kCount)};
  for (std::size_t index = 0; index < kCount; ++index)
    mutator.store(cache, index, make_weak_reference(mutator, heap.new_node(1)));
  heap.close_at("choose");

  // Each try to end the marking finds one more object in the log.
  const detail::SafepointState& safepoint = detail::Internals::state(mutator).safepoint;
  std::size_t loads = 0;
  while (loads < kCount && heap.journal().count("clear-references") == 0) {
    if (!safepoint.stop_requested()) continue;
    referent(mutator, mutator.load(cache, loads++));
    mutator.poll();
  }

  EXPECT_LT(loads, kCount);
}

TEST(ClearingInACycle, AnObjectThatIsRegisteredAgainOnceRevivedIsNotFinalizedAgain) {
  ShenandoahHeap heap;
  Mutator& mutator = heap.mutator();
  ReferenceQueue queue{heap.heap()};
  Local first{mutator, heap.new_node(1)};
  heap.make_garbage(8_MiB);
  Local last{mutator, heap.new_node(2)};
  mutator.store(first, kLeft, last);
  queue.finalize(mutator, first);
  first.set(Ref{});
  last.set(Ref{});
  heap.run_to("choose");
  heap.close_at("evacuate");

  for (; !first; mutator.poll()) first.set(queue.poll(mutator));
  queue.finalize(mutator, mutator.load(first, kLeft));
  heap.run_cycles();

  EXPECT_FALSE(queue.poll(mutator));
}

TEST(ClearingInACycle, AReferenceThatBecomesOldBeforeItsReferentKeepsACard) {
  ShenandoahHeap heap{kAggressive + "-XX:MaxTenuringThreshold=3"};
  Mutator& mutator = heap.mutator();
  const Local key{mutator, heap.new_node(1)};
  const Local ephemeron{mutator, make_ephemeron(mutator, key, heap.new_node(2))};
  set_header(ephemeron.get(), header_of(ephemeron.get()).older().older().older());

  heap.run_cycles(3);  // In each pause, the verifier checks the cards.

  EXPECT_GT(heap.usage().old_used(), 0_B);
  EXPECT_EQ(heap.value_of(ephemeron_value(mutator, ephemeron)), 2);
}

TEST(ClearingInACycle, APauseThatFinishesItInAnyPhaseLeavesNothingDangling) {
  for (const char* phase : kCyclePhases) {
    SCOPED_TRACE(phase);
    ShenandoahHeap heap;
    Mutator& mutator = heap.mutator();
    ReferenceQueue queue{heap.heap()};
    const Local list{mutator, heap.new_list(1000)};
    const Local weak{mutator, make_weak_reference(mutator, heap.new_blob(1_MiB))};
    queue.finalize(mutator, heap.new_parent_of(7));
    heap.run_to(phase);

    heap.collect_young();

    EXPECT_EQ(heap.journal().count("degenerated"), 1);
    EXPECT_FALSE(heap.peek(weak, 0));
    EXPECT_TRUE(heap.is_list(list, 1000));
    EXPECT_EQ(heap.value_of(mutator.load(queue.poll(mutator), kLeft)), 7);
  }
}

}  // namespace
}  // namespace gclab::test
