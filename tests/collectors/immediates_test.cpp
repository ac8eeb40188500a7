// Immediates in slots and roots, and stores to ranges of slots. `gclab check` tries both at random too.
#include <gmock/gmock.h>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

const std::string kOddImmediates = "-XX:GCImmediateBits=1 -Xms16m -Xmx16m -Xmn4m ";

auto each_kind_of_barrier() {
  return testing::Values(kParallel, kCms, "-XX:+UseG1GC ", kImmix, kStickyImmix, kLxr, kShenandoah);
}

/// But for its low bit, it is the object's address.
Ref lookalike_of(Ref object) { return Ref::immediate(object.bits() | 1); }

class Immediates : public testing::TestWithParam<std::string> {
 protected:
  void collect_in_every_way() {
    heap_.collect_young();
    heap_.make_garbage(24_MiB);
    heap_.collect_full();
  }

  TestHeap heap_{GetParam() + kOddImmediates};
  Mutator& mutator_ = heap_.mutator();
};

INSTANTIATE_TEST_SUITE_P(, Immediates, each_kind_of_barrier(), name_after_flags);

TEST_P(Immediates, KeepAllTheirBitsInSlotsAndRootsAndKeepNothingAlive) {
  const Local old{mutator_, mutator_.allocate_references(3000)};
  heap_.collect_full();
  const Local young{mutator_, mutator_.allocate_references(3)};
  const Local weak{mutator_, make_weak_reference(mutator_, heap_.new_node(1))};
  std::vector<Ref> values{lookalike_of(referent(mutator_, weak)), Ref::immediate(1),
                          Ref::immediate(UINTPTR_MAX)};
  const std::vector<Ref> expected = values;
  const RootSource source{mutator_, [&](RootSource::Visitor visit) { visit(values); }};
  const Local local{mutator_, values[0]};
  const Global global{mutator_, values[0]};
  for (std::size_t index = 0; index < values.size(); ++index) {
    mutator_.store(young, index, values[index]);
    mutator_.store(old, 1000 * index, values[index]);
    mutator_.store(old, 1000 * index + 1, young);  // So that their cards are scanned.
  }

  collect_in_every_way();
  EXPECT_TRUE(is_cleared(mutator_, weak));
  EXPECT_EQ(values, expected);
  EXPECT_EQ(local.get(), expected[0]);
  EXPECT_EQ(global.get(), expected[0]);
  for (std::size_t index = 0; index < values.size(); ++index) {
    EXPECT_EQ(mutator_.load(young, index), expected[index]);
    EXPECT_EQ(mutator_.load(old, 1000 * index), expected[index]);
  }
  EXPECT_TRUE(mutator_.is_immediate(local));
  EXPECT_FALSE(mutator_.is_immediate(young));
}

TEST_P(Immediates, NeverDie) {
  const Ref seven = Ref::immediate(7);
  ReferenceQueue queue{heap_.heap()};
  queue.finalize(mutator_, seven);
  const Local weak{mutator_, make_weak_reference(mutator_, seven, &queue)};
  const Local keyed{mutator_, make_ephemeron(mutator_, seven, heap_.new_node(8), &queue)};
  Local key{mutator_, heap_.new_node(0)};
  const Local valued{mutator_, make_ephemeron(mutator_, key, seven)};
  const std::uint32_t hash = mutator_.identity_hash(seven);

  collect_in_every_way();
  EXPECT_FALSE(queue.poll(mutator_));
  EXPECT_FALSE(is_cleared(mutator_, weak));
  EXPECT_EQ(referent(mutator_, weak), seven);
  EXPECT_EQ(heap_.value_of(ephemeron_value(mutator_, keyed)), 8);
  EXPECT_EQ(ephemeron_value(mutator_, valued), seven);
  EXPECT_EQ(mutator_.identity_hash(seven), hash);
  key.set(Ref{});
  heap_.collect_full();
  EXPECT_FALSE(ephemeron_value(mutator_, valued));
}

TEST_P(Immediates, AreSwappedByTheirBits) {
  const Local node{mutator_, heap_.new_node(0)};
  heap_.collect_full();
  EXPECT_TRUE(mutator_.compare_and_swap(node, kLeft, Ref{}, Ref::immediate(3)));
  EXPECT_FALSE(mutator_.compare_and_swap(node, kLeft, Ref{}, node));
  EXPECT_FALSE(mutator_.compare_and_swap(node, kLeft, Ref::immediate(5), node));
  EXPECT_TRUE(mutator_.compare_and_swap(node, kLeft, Ref::immediate(3), heap_.new_node(4)));
  collect_in_every_way();
  EXPECT_EQ(heap_.value_of(mutator_.load(node, kLeft)), 4);
}

TEST(ImmediateBits, WidenTheSlotsAndSaySoIfNarrowOnesWereAskedFor) {
  TestHeap quiet{kSerial + kOddImmediates};
  EXPECT_EQ(quiet.heap().reference_size(), 8_B);
  EXPECT_THAT(quiet.complaints(), testing::IsEmpty());
  TestHeap asked{kSerial + kOddImmediates + "-XX:+UseCompressedOops"};
  EXPECT_EQ(asked.heap().reference_size(), 8_B);
  EXPECT_THAT(asked.complaints(),
              testing::ElementsAre(testing::HasSubstr("immediates need slots of 64 bits")));
  EXPECT_THROW(TestHeap{"-XX:GCImmediateBits=8"}, ConfigError);
}

TEST(ImmediateBits, DirtyNoCard) {
  TestHeap heap{kParallel + kOddImmediates};
  const Local old{heap.mutator(), heap.new_node(0)};
  heap.collect_full();
  heap.collect_young();
  const Card& card = *detail::Internals::barrier(heap.mutator()).card_of(payload_of(old.get()));
  const Ref young = heap.new_node(1);
  heap.mutator().store(old, kLeft, lookalike_of(young));
  EXPECT_EQ(card, Card::kClean);
  heap.mutator().store(old, kLeft, young);
  EXPECT_EQ(card, Card::kDirty);
}

class RangesOfSlots : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(, RangesOfSlots, each_kind_of_barrier(), name_after_flags);

TEST_P(RangesOfSlots, AloneKeepYoungObjectsAliveFromAnOldArray) {
  constexpr std::size_t kLength = 300'000;
  TestHeap heap{GetParam() + "-Xms32m -Xmx32m -Xmn4m"};
  Mutator& mutator = heap.mutator();
  const Local old{mutator, mutator.allocate_references(kLength)};
  heap.collect_full();
  heap.collect_young();
  {
    const Local young{mutator, mutator.allocate_references(300)};
    for (std::size_t index = 0; index < 300; ++index)
      mutator.store(young, index, heap.new_node(static_cast<std::int64_t>(index)));
    mutator.copy_references(young, 0, old, 101, 300);
    mutator.copy_references(old, 101, old, 103, 300);
    mutator.copy_references(old, kLength, old, kLength, 0);
    mutator.fill_references(old, 1000, kLength - 1001, heap.new_node(-1));
  }
  heap.collect_young();
  heap.make_garbage(8_MiB);
  for (std::size_t index = 0; index < 300; ++index)
    ASSERT_EQ(heap.value_of(mutator.load(old, 103 + index)), index);
  for (const std::size_t index : {std::size_t{1000}, kLength / 2, kLength - 2})
    EXPECT_EQ(heap.value_of(mutator.load(old, index)), -1);
  for (const std::size_t index : {std::size_t{100}, std::size_t{999}, kLength - 1})
    EXPECT_FALSE(mutator.load(old, index));
}

TEST(RangesOfSlotsDeathTest, AreCheckedInEveryBuild) {
  TestHeap heap{kSerial + kSmall};
  const Ref node = heap.new_node(0);
  EXPECT_DEATH(heap.mutator().fill_references(node, 1, 2, node), "does not have is stored to");
  EXPECT_DEATH(heap.mutator().copy_references(node, 1, node, 0, SIZE_MAX), "does not have is copied");
}

}  // namespace
}  // namespace gclab::test
