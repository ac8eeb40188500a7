// Reference objects, finalization and identity hashes, through a background cycle.
#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

constexpr std::size_t kMany = 1000;

class CycleReferences : public testing::TestWithParam<std::string> {
 protected:
  /// Old nodes of which the odd ones are dropped, each with an old object that `make` gives for it.
  template <class Make>
  void prepare(Make make) {
    for (std::size_t index = 0; index < kMany; ++index) {
      const Local node{mutator_, heap_.new_node(static_cast<std::int64_t>(index))};
      mutator_.store(nodes_, index, node);
      mutator_.store(made_, index, make(node));
    }
    heap_.collect_young();
    heap_.thin(nodes_, 2);
  }
  std::size_t queued() {
    std::size_t count = 0;
    while (queue_.poll(mutator_)) ++count;
    return count;
  }

  CmsHeap heap_{kExplicitCycles + GetParam()};
  Mutator& mutator_ = heap_.mutator();
  ReferenceQueue queue_{heap_.heap()};
  Local nodes_{mutator_, mutator_.allocate_references(kMany)};
  Local made_{mutator_, mutator_.allocate_references(kMany)};
};
INSTANTIATE_TEST_SUITE_P(
    Cms, CycleReferences,
    testing::Values("-XX:ConcGCThreads=1",
                    "-XX:ConcGCThreads=2 -XX:+ParallelRefProcEnabled -XX:-UseCompressedOops"),
    name_after_flags);

TEST_P(CycleReferences, WeakOnesToTheDeadAreClearedAndQueuedOnce) {
  prepare([&](const Local& node) { return make_weak_reference(mutator_, node, &queue_); });
  // Dirty cards make the cycle meet each reference a second time.
  for (std::size_t index = 0; index < kMany; index += 2)
    mutator_.store(mutator_.load(nodes_, index), kLeft, heap_.new_node(0));

  heap_.collect_full();

  for (std::size_t index = 0; index < kMany; ++index)
    ASSERT_EQ(referent(mutator_, mutator_.load(made_, index)), mutator_.load(nodes_, index));
  EXPECT_EQ(queued(), kMany / 2);
}

TEST_P(CycleReferences, SoftOnesThatAreNotYetDueKeepTheirTargets) {
  prepare([&](const Local& node) { return make_soft_reference(mutator_, node); });
  heap_.collect_full();
  for (std::size_t index = 0; index < kMany; ++index)
    ASSERT_EQ(heap_.value_of(referent(mutator_, mutator_.load(made_, index))), index);
}

TEST_P(CycleReferences, AnEphemeronKeepsItsValueAsLongAsItsKeyLives) {
  prepare([&](const Local& node) {
    const Local value{mutator_, heap_.new_node(-1)};
    mutator_.store(value, kLeft, node);
    return make_ephemeron(mutator_, node, value);
  });
  heap_.collect_full();
  for (std::size_t index = 0; index < kMany; ++index) {
    const Ref value = ephemeron_value(mutator_, mutator_.load(made_, index));
    ASSERT_EQ(value ? mutator_.load(value, kLeft) : Ref{}, mutator_.load(nodes_, index));
  }
}

TEST_P(CycleReferences, APhantomOneWaitsForFinalization) {
  prepare([&](const Local& node) {
    queue_.finalize(mutator_, node);
    return make_phantom_reference(mutator_, node);
  });
  heap_.collect_full();
  EXPECT_FALSE(is_cleared(mutator_, mutator_.load(made_, 1)));
  EXPECT_EQ(queued(), kMany / 2);

  heap_.collect_full();
  EXPECT_TRUE(is_cleared(mutator_, mutator_.load(made_, 1)));
  EXPECT_FALSE(is_cleared(mutator_, mutator_.load(made_, 0)));
}

TEST_P(CycleReferences, AnObjectInADeadOnesPlaceHasAHashOfItsOwn) {
  const Ref dead = heap_.new_blob(7_MiB);
  const std::uint32_t hash = mutator_.identity_hash(dead);
  const Local after{mutator_, heap_.new_blob(7_MiB)};
  const std::uint32_t kept = mutator_.identity_hash(after);
  heap_.collect_full();

  ASSERT_EQ(heap_.new_blob(7_MiB), dead);
  EXPECT_NE(mutator_.identity_hash(dead), hash);
  EXPECT_EQ(mutator_.identity_hash(after), kept);
}

TEST(CycleReference, ThatIsReadDuringMarkingKeepsItsTarget) {
  Gate gate;
  CmsHeap heap{kCycleAfterEachPause, gate.hooks()};
  Mutator& mutator = heap.mutator();
  const Local holder{mutator, heap.new_list(20'000)};
  Local target{mutator, heap.new_node(42)};
  const Local weak{mutator, make_weak_reference(mutator, target)};
  mutator.store(holder, kRight, target);
  target.set(Ref{});
  heap.run_to(gate, cms::Stage::kReset);
  mutator.store(holder, kRight, Ref{});
  heap.run_to(gate, cms::Stage::kPreclean);

  mutator.store(holder, kRight, referent(mutator, weak));
  gate.open();
  heap.await_cycles(2);

  EXPECT_EQ(heap.value_of(referent(mutator, weak)), 42);
}

TEST_P(CycleReferences, AChainOfEphemeronsLivesByItsFirstKey) {
  const Local first{mutator_, heap_.new_node(0)};
  Local key{mutator_, first.get()};
  for (std::size_t index = 0; index < kMany; ++index) {
    const Local value{mutator_, heap_.new_node(1)};
    mutator_.store(made_, index, make_ephemeron(mutator_, key, value));
    key.set(value);
  }
  key.set(Ref{});
  heap_.collect_full();
  EXPECT_EQ(heap_.value_of(ephemeron_value(mutator_, mutator_.load(made_, kMany - 1))), 1);
}

TEST(CycleReference, ThatIsSoftAndDueIsClearedUnlessItIsUsedBeforeTheRemark) {
  Gate gate;
  CmsHeap heap{kCycleAfterEachPause + "-XX:SoftRefLRUPolicyMSPerMB=0", gate.hooks()};
  Mutator& mutator = heap.mutator();
  const Local ballast{mutator, heap.new_list(20'000)};
  Local targets{mutator, heap.new_list(2)};
  const Local unused{mutator, make_soft_reference(mutator, targets)};
  const Local used{mutator, make_soft_reference(mutator, mutator.load(targets, kLeft))};
  // The clock counts milliseconds, and moves at collections.
  std::this_thread::sleep_for(std::chrono::milliseconds{2});
  heap.run_to(gate, cms::Stage::kReset);
  targets.set(Ref{});
  heap.run_to(gate, cms::Stage::kPreclean);
  referent(mutator, used);
  gate.open();
  heap.await_cycles(2);
  EXPECT_TRUE(is_cleared(mutator, unused));
  EXPECT_EQ(heap.value_of(referent(mutator, used)), 1);
}

}  // namespace
}  // namespace gclab::test
