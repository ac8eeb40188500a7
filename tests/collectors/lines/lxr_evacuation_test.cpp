// LXR's evacuation of old blocks: each slot that leads there is updated, and nothing else is.
#include "support/lxr_heap.hpp"

namespace gclab::test {
namespace {

std::uint32_t compressed(TestHeap& heap, Ref object) {
  return detail::Internals::runtime(heap.heap()).context.memory.format().narrow().encode(object);
}

/// A trace is under way, and has condemned the blocks of some sparse nodes.
class LxrEvacuation : public testing::Test {
 protected:
  LxrEvacuation() {
    heap_.collect_young();
    heap_.thin(nodes_, 8);
    heap_.collect_young();
    EXPECT_GT(heap_.metric("blocks_condemned"), 10);
  }

  Ref node(std::size_t index) const { return mutator_.load(nodes_, index); }

  LxrHeap heap_{kAlwaysTracing + "-XX:ImmixDefragment=always"};
  Mutator& mutator_ = heap_.mutator();
  const Local nodes_{mutator_, new_nodes(heap_, 20'000)};
};

TEST_F(LxrEvacuation, UpdatesTheSlotsThatTheMarkerOrAPauseFound) {
  const Local promoted{mutator_, heap_.new_node(0)};
  mutator_.store(promoted, kLeft, node(800));
  const Local weak{mutator_, make_weak_reference(mutator_, node(800))};
  heap_.collect_young();
  mutator_.store(promoted, kRight, node(1600));
  const Ref before = node(800);

  heap_.finish_trace();

  EXPECT_NE(node(800), before);
  EXPECT_EQ(mutator_.load(promoted, kLeft), node(800));
  EXPECT_EQ(mutator_.load(promoted, kRight), node(1600));
  EXPECT_EQ(referent(mutator_, weak), node(800));
  EXPECT_LE(grains_of(heap_, nodes_, kBlockSize).size(), 4U);
}

TEST_F(LxrEvacuation, LeavesDataAloneThatLiesWhereARememberedSlotWas) {
  {
    const Local holders{mutator_, new_nodes(heap_, 20'000)};
    for (std::size_t index = 0; index < 20'000; ++index)
      mutator_.store(mutator_.load(holders, index), kLeft, node(800));
    heap_.collect_young();
  }
  heap_.collect_young();
  const Ref before = node(800);
  const std::uint32_t lookalike = compressed(heap_, before);
  const Local data{mutator_, overwrite_free_lines(heap_, lookalike)};

  heap_.finish_trace();

  ASSERT_NE(node(800), before);
  for (std::size_t index = 0; index < mutator_.reference_count(data); ++index) {
    const std::span words = Mutator::elements<std::uint32_t>(mutator_.load(data, index));
    ASSERT_EQ(std::ranges::count(words, lookalike), std::ssize(words));
  }
}

TEST_F(LxrEvacuation, CountingFreesAMovedObjectOnceItsRootIsDropped) {
  Local root{mutator_, node(800)};
  const Ref before = root.get();
  mutator_.store(nodes_, 800, Ref{});
  heap_.finish_trace();
  ASSERT_NE(root.get(), before);
  const double freed = heap_.metric("freed_by_counts");

  root.set(Ref{});
  heap_.collect_young();

  EXPECT_EQ(heap_.metric("freed_by_counts"), freed + 1);
}

TEST_F(LxrEvacuation, AnExplicitCollectionEndsItAndTracesAfresh) {
  const Local weak{mutator_, make_weak_reference(mutator_, node(800))};
  mutator_.store(nodes_, 800, Ref{});
  heap_.collect_full();
  EXPECT_TRUE(heap_.journal().collections(CollectionKind::kFull).back().interrupted_cycle);
  EXPECT_TRUE(is_cleared(mutator_, weak));
}

/// Sparse nodes, which take two pauses to evacuate. Each refers to one that lies far away.
class LxrStepwiseEvacuation : public testing::Test {
 protected:
  static constexpr std::size_t kCount = 300'000;
  static constexpr std::size_t kPeriod = 4;

  LxrStepwiseEvacuation() {
    for (std::size_t index = 0; index < kCount; index += kPeriod)
      mutator_.store(node(index), kLeft, node(partner(index)));
  }

  void condemn() {
    heap_.collect_full();
    heap_.thin(nodes_, kPeriod);
    heap_.collect_young();
    for (std::size_t index = 0; index < kCount; index += kPeriod) before_.push_back(node(index));
  }
  /// Returns the nodes that have not moved.
  std::vector<std::size_t> take_first_step() {
    heap_.finish_trace();
    std::vector<std::size_t> waiting = unmoved();
    EXPECT_LT(waiting.size(), kCount / kPeriod - 10'000);
    return waiting;
  }
  void take_second_step() {
    const std::size_t waiting = unmoved().size();
    heap_.collect_young();
    EXPECT_LT(unmoved().size() + 5000, waiting);
    for (std::size_t index = 0; index < kCount; index += kPeriod)
      ASSERT_EQ(mutator_.load(node(index), kLeft), node(partner(index)));
  }

  static std::size_t partner(std::size_t index) { return kCount - kPeriod - index; }
  Ref node(std::size_t index) const { return mutator_.load(nodes_, index); }
  std::vector<std::size_t> unmoved() const {
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < kCount; index += kPeriod) {
      if (node(index) == before_[index / kPeriod]) indices.push_back(index);
    }
    return indices;
  }

  LxrHeap heap_{kAlwaysTracing + kUnverified +
                "-XX:ImmixDefragment=always -Xms24m -Xmx24m -XX:ParallelGCThreads=2 -XX:LXRSurvivorLimit=2m"};
  Mutator& mutator_ = heap_.mutator();
  const Local nodes_{mutator_, new_nodes(heap_, kCount)};
  std::vector<Ref> before_;
};

TEST_F(LxrStepwiseEvacuation, UpdatesTheSlotsBetweenItsPartsAndThoseStoredMeanwhile) {
  condemn();
  const std::vector<std::size_t> waiting = take_first_step();
  for (const std::size_t index : waiting) mutator_.store(node(partner(index)), kRight, node(index));
  take_second_step();
  for (const std::size_t index : waiting) ASSERT_EQ(mutator_.load(node(partner(index)), kRight), node(index));
}

TEST_F(LxrStepwiseEvacuation, UpdatesTheSlotsOfWhatStayedInAnEarlierPart) {
  condemn();
  std::deque<Pin> pins;
  for (std::size_t index = 0; index < kCount; index += kPeriod * 1001)
    pins.emplace_back(mutator_, node(index));
  take_first_step();
  take_second_step();
}

// The sparser go first: the ephemerons, with their keys between them.
TEST(LxrEvacuationOfEphemerons, UpdatesAValueThatMovesInALaterPause) {
  constexpr std::size_t kCount = 48'000;
  LxrHeap heap{kAlwaysTracing + kUnverified +
               "-XX:ImmixDefragment=always -Xms6m -Xmx6m -XX:LXRSurvivorLimit=256k"};
  Mutator& mutator = heap.mutator();
  const Local values{mutator, new_nodes(heap, 4000)};
  heap.collect_full();
  const Local keys{mutator, mutator.allocate_references(kCount)};
  for (std::size_t index = 0; index < kCount; ++index) {
    const Local key{mutator, heap.new_node(0)};
    mutator.store(key, kLeft, make_ephemeron(mutator, key, mutator.load(values, index % 4000)));
    mutator.store(keys, index, key);
  }
  heap.collect_full();
  heap.thin(keys, 8);
  heap.collect_full();
  heap.thin(values, 2);
  heap.collect_young();
  heap.finish_trace();
  const Ref before = mutator.load(values, 800);

  heap.collect_young();

  EXPECT_NE(mutator.load(values, 800), before);
  for (std::size_t index = 0; index < kCount; index += 8) {
    ASSERT_EQ(ephemeron_value(mutator, mutator.load(mutator.load(keys, index), kLeft)),
              mutator.load(values, index % 4000));
  }
}

TEST(LxrEvacuationAfterLazySweep, LeavesDataAloneThatLiesWhereALargeHolderWas) {
  LxrHeap heap{kAlwaysTracing + "-XX:ImmixDefragment=always -XX:+LXRLazyDecrements"};
  heap.reclaim = Steps::kAny;
  Mutator& mutator = heap.mutator();
  const Local nodes{mutator, new_sparse_nodes(heap, 20'000, 8)};
  Local holder{mutator, mutator.allocate_references(10'000)};
  const Ref where = holder.get();
  const Ref before = mutator.load(nodes, 800);
  for (std::size_t index = 0; index < 10'000; ++index) mutator.store(holder, index, before);
  heap.collect_young();
  heap.mark = Steps::kAny;
  heap.await([&] { return heap.journal().count("mark") > 0; });
  holder.set(Ref{});
  heap.finish_trace();

  const Local data{mutator, mutator.allocate_array<std::uint32_t>(10'000)};
  ASSERT_EQ(data.get(), where);
  const std::uint32_t lookalike = compressed(heap, before);
  std::ranges::fill(Mutator::elements<std::uint32_t>(data), lookalike);
  heap.collect_young();

  EXPECT_NE(mutator.load(nodes, 800), before);
  EXPECT_EQ(std::ranges::count(Mutator::elements<std::uint32_t>(data), lookalike), 10'000);
}

}  // namespace
}  // namespace gclab::test
