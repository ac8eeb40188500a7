// Reference objects, finalization and identity hashes, through each kind of collection.
#include <algorithm>
#include <chrono>
#include <set>
#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// Enough for the workers to share them under ParallelRefProcEnabled.
constexpr int kMany = 1500;

/// In a failed promotion, the small objects are either copied to the survivor space or kept in place.
enum class Trigger : std::uint8_t { kYoung, kFull, kFailureCopied, kFailureKept };

using Case = std::tuple<std::string, Trigger>;

class References : public testing::TestWithParam<Case> {
 protected:
  void collect() {
    if (trigger_ == Trigger::kYoung) return heap_.collect_young();
    if (trigger_ == Trigger::kFull) return heap_.collect_full();
    const SpaceUsage old = heap_.space(SpaceRole::kOld);
    heap_.new_blob(old.range.size() - old.used() - kWord);
    const Local too_large_to_survive{mutator_, heap_.new_blob(1_MiB + kWord)};
    heap_.take_outline();
    heap_.collect_young();
    ASSERT_TRUE(heap_.recorder().collections.at(0).promotion_failed);
  }

  Ref new_array() { return mutator_.allocate_references(kMany); }
  Ref at(const Local& array, int index) const { return mutator_.load(array, index); }

  /// Nodes with the values 0 to kMany - 1.
  Ref new_nodes() {
    const Local nodes{mutator_, new_array()};
    for (int index = 0; index < kMany; ++index) mutator_.store(nodes, index, heap_.new_node(index));
    return nodes.get();
  }
  void drop_odd(const Local& array) {
    for (int index = 1; index < kMany; index += 2) mutator_.store(array, index, Ref{});
  }

  std::multiset<Address> drain_queue() {
    std::multiset<Address> queued;
    while (const Ref object = queue_.poll(mutator_)) queued.insert(object.address());
    return queued;
  }

  Trigger trigger_ = std::get<Trigger>(GetParam());
  TestHeap heap_{std::get<std::string>(GetParam()) +
                 "-Xms16m -Xmx16m -Xmn6m -XX:SurvivorRatio=4 -XX:-ScavengeBeforeFullGC " +
                 (trigger_ == Trigger::kFailureKept ? "-XX:MaxTenuringThreshold=0" : "")};
  Mutator& mutator_ = heap_.mutator();
  ReferenceQueue queue_{heap_.heap()};
};

std::string name_of_case(const testing::TestParamInfo<Case>& info) {
  constexpr std::array kNames{"_Young", "_Full", "_FailureCopied", "_FailureKept"};
  return name_after_flags({std::get<std::string>(info.param), 0}) +
         kNames.at(static_cast<std::size_t>(std::get<Trigger>(info.param)));
}

INSTANTIATE_TEST_SUITE_P(
    Collectors, References,
    testing::Combine(testing::Values(kSerial, kParallel, kParNew + "-XX:+ParallelRefProcEnabled ",
                                     kParallel + "-XX:+ParallelRefProcEnabled -XX:-UseCompressedOops "),
                     testing::Values(Trigger::kYoung, Trigger::kFull, Trigger::kFailureCopied,
                                     Trigger::kFailureKept)),
    name_of_case);

TEST_P(References, WeakAndPhantomOnesAreClearedAndQueuedOnceWhenTheirTargetDies) {
  const Local targets{mutator_, new_nodes()};
  const Local weak{mutator_, new_array()};
  const Local phantom{mutator_, new_array()};
  for (int index = 0; index < kMany; ++index) {
    mutator_.store(weak, index, make_weak_reference(mutator_, at(targets, index), &queue_));
    mutator_.store(phantom, index, make_phantom_reference(mutator_, at(targets, index), &queue_));
  }
  drop_odd(targets);

  collect();
  collect();

  std::multiset<Address> cleared;
  for (int index = 0; index < kMany; ++index) {
    ASSERT_EQ(referent(mutator_, at(weak, index)), at(targets, index));
    ASSERT_FALSE(referent(mutator_, at(phantom, index)));
    ASSERT_EQ(is_cleared(mutator_, at(phantom, index)), index % 2 == 1);
    if (index % 2 == 1) cleared.insert({at(weak, index).address(), at(phantom, index).address()});
  }
  EXPECT_TRUE(drain_queue() == cleared);
}

TEST_P(References, AreNotQueuedIfTheyAreDeadThemselvesOrTheirQueueIsGone) {
  make_weak_reference(mutator_, heap_.new_node(1), &queue_);
  Local orphan{mutator_};
  {
    ReferenceQueue closed{heap_.heap()};
    orphan.set(make_weak_reference(mutator_, heap_.new_node(2), &closed));
    closed.finalize(mutator_, referent(mutator_, orphan));
  }
  collect();
  EXPECT_TRUE(is_cleared(mutator_, orphan));
  EXPECT_FALSE(queue_.poll(mutator_));
}

TEST_P(References, ASoftOneKeepsItsTargetForWeakOnesUntilMemoryRunsOut) {
  const Local soft{mutator_, make_soft_reference(mutator_, heap_.new_list(10), &queue_)};
  const Local weak{mutator_, make_weak_reference(mutator_, referent(mutator_, soft))};
  collect();
  EXPECT_TRUE(heap_.is_list(referent(mutator_, weak), 10));

  EXPECT_THROW(heap_.new_blob(16_MiB), OutOfMemory);

  EXPECT_TRUE(is_cleared(mutator_, soft));
  EXPECT_TRUE(is_cleared(mutator_, weak));
  EXPECT_EQ(queue_.poll(mutator_), soft.get());
}

TEST_P(References, AnEphemeronKeepsItsValueOnlyWhileSomethingElseKeepsItsKey) {
  const Local keys{mutator_, new_nodes()};
  const Local table{mutator_, new_array()};
  for (int index = 0; index < kMany; ++index) {
    const Ref value = heap_.new_node(-index);
    mutator_.store(value, kLeft, at(keys, index));
    mutator_.store(table, index, make_ephemeron(mutator_, at(keys, index), value, &queue_));
  }
  drop_odd(keys);

  collect();

  for (int index = 0; index < kMany; ++index) {
    ASSERT_EQ(referent(mutator_, at(table, index)), at(keys, index));
    const Ref value = ephemeron_value(mutator_, at(table, index));
    ASSERT_TRUE(index % 2 == 0 ? value && heap_.value_of(value) == -index : !value) << index;
  }
  EXPECT_EQ(drain_queue().size(), kMany / 2U);
}

TEST_P(References, AChainOfEphemeronsLivesAndDiesWithItsFirstKey) {
  // Each value is the next key, and the table lists them last first. Some keys are long arrays.
  const Local table{mutator_, new_array()};
  Local key{mutator_, heap_.new_node(-1)};
  for (int index = 0; index < kMany; ++index) {
    const Local value{mutator_, key.get()};
    key.set(index % 100 == 0 ? new_array() : heap_.new_node(index));
    mutator_.store(table, index, make_ephemeron(mutator_, key, value));
  }
  collect();
  for (int index = 1; index < kMany; ++index) {
    ASSERT_EQ(ephemeron_value(mutator_, at(table, index)), referent(mutator_, at(table, index - 1)));
  }
  EXPECT_EQ(heap_.value_of(ephemeron_value(mutator_, at(table, 0))), -1);

  key.set(Ref{});
  collect();
  for (int index = 0; index < kMany; ++index) ASSERT_TRUE(is_cleared(mutator_, at(table, index)));
}

TEST_P(References, EphemeronsInsideEachOthersValuesAreFollowedToTheEnd) {
  const Local key{mutator_, heap_.new_node(0)};
  Local outermost{mutator_, make_weak_reference(mutator_, heap_.new_node(1))};
  for (int depth = 0; depth < 200; ++depth) outermost.set(make_ephemeron(mutator_, key, outermost));

  collect();

  Ref inner = outermost.get();
  for (int depth = 0; depth < 200; ++depth) inner = ephemeron_value(mutator_, inner);
  EXPECT_EQ(Mutator::kind(inner), Kind::kWeak);
  EXPECT_TRUE(is_cleared(mutator_, inner));
}

TEST_P(References, FinalizationRevivesEachDeadObjectOnceWithAllThatItReaches) {
  const Local objects{mutator_, new_nodes()};
  for (int index = 0; index < kMany; ++index) {
    const Ref list = heap_.new_list(3);
    mutator_.store(at(objects, index), kRight, list);
    queue_.finalize(mutator_, at(objects, index));
  }
  drop_odd(objects);

  collect();
  collect();

  std::multiset<std::int64_t> finalized;
  while (const Ref object = queue_.poll(mutator_)) {
    ASSERT_TRUE(heap_.is_list(mutator_.load(object, kRight), 3));
    finalized.insert(heap_.value_of(object));
  }
  for (int index = 0; index < kMany; ++index) ASSERT_EQ(finalized.count(index), index % 2U);
  collect();
  EXPECT_FALSE(queue_.poll(mutator_));
}

TEST_P(References, FinalizationComesAfterWeakOnesAndBeforeEphemeronsAndPhantoms) {
  Local object{mutator_, heap_.new_node(1)};
  const Local weak{mutator_, make_weak_reference(mutator_, object)};
  const Local phantom{mutator_, make_phantom_reference(mutator_, object)};
  const Local ephemeron{mutator_, make_ephemeron(mutator_, object, heap_.new_node(2))};
  queue_.finalize(mutator_, object);
  object.set(Ref{});

  collect();
  EXPECT_TRUE(is_cleared(mutator_, weak));
  EXPECT_FALSE(is_cleared(mutator_, phantom));
  EXPECT_EQ(heap_.value_of(ephemeron_value(mutator_, ephemeron)), 2);
  EXPECT_EQ(queue_.poll(mutator_), referent(mutator_, ephemeron));

  collect();
  EXPECT_TRUE(is_cleared(mutator_, phantom));
  EXPECT_TRUE(is_cleared(mutator_, ephemeron));
}

TEST_P(References, IdentityHashesMoveWithTheirObjectsAndAreNotInherited) {
  const Local objects{mutator_, new_nodes()};
  std::vector<std::uint32_t> hashes(kMany);
  for (int index = 0; index < kMany; ++index) hashes[index] = mutator_.identity_hash(at(objects, index));
  drop_odd(objects);

  collect();
  collect();

  for (int index = 0; index < kMany; index += 2)
    ASSERT_EQ(mutator_.identity_hash(at(objects, index)), hashes[index]);
  const Local successors{mutator_, new_nodes()};
  for (int index = 0; index < kMany; ++index) hashes.push_back(mutator_.identity_hash(at(successors, index)));
  hashes.push_back(0);
  EXPECT_EQ(std::set(hashes.begin(), hashes.end()).size(), hashes.size());
}

TEST(YoungReferences, TreatAsLiveAnOldTargetAndTheTargetOfAPromotedReference) {
  TestHeap heap{kSerial + kSmall + "-XX:MaxTenuringThreshold=0"};
  Mutator& mutator = heap.mutator();
  const Local weak{mutator, make_weak_reference(mutator, heap.new_node(1))};
  heap.collect_young();
  const Local to_old{mutator, make_weak_reference(mutator, referent(mutator, weak))};
  heap.collect_young();
  EXPECT_EQ(heap.value_of(referent(mutator, to_old)), 1);

  heap.collect_full();
  EXPECT_TRUE(is_cleared(mutator, weak));
  EXPECT_TRUE(is_cleared(mutator, to_old));
}

TEST(SoftReferences, ExpireUnusedBySoftRefLRUPolicyMSPerMB) {
  for (const bool patient : {true, false}) {
    TestHeap heap{kSerial + kSmall + "-XX:SoftRefLRUPolicyMSPerMB=" + (patient ? "1000000" : "0")};
    Mutator& mutator = heap.mutator();
    const Local used{mutator, make_soft_reference(mutator, heap.new_node(1))};
    const Local unused{mutator, make_soft_reference(mutator, heap.new_node(2))};
    std::this_thread::sleep_for(std::chrono::milliseconds{2});
    heap.collect_full();  // Only a collection advances the clock.
    referent(mutator, used);

    heap.collect_full();

    EXPECT_FALSE(is_cleared(mutator, used));
    EXPECT_EQ(is_cleared(mutator, unused), !patient);
  }
}

TEST(ParallelRefProcEnabled, LetsOtherWorkersThanTheFirstReviveObjects) {
  const auto others_help = [](const std::string& flag, int attempts) {
    TestHeap heap{kParallel + kSmall + flag};
    while (attempts-- > 0) {
      ReferenceQueue queue{heap.heap()};
      for (int count = 0; count < 4000; ++count) queue.finalize(heap.mutator(), heap.new_list(8));
      heap.collect_young();
      if (heap.last().workers.at(1).objects > 0) return true;
    }
    return false;
  };
  EXPECT_FALSE(others_help("-XX:-ParallelRefProcEnabled", 5));
  EXPECT_TRUE(others_help("-XX:+ParallelRefProcEnabled", 1000));
}

}  // namespace
}  // namespace gclab::test
