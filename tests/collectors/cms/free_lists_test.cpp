// The free lists alone, and the space that is made of them.
#include <bit>
#include <map>
#include <random>

#include <gmock/gmock.h>

#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

using cms::FreeLists;

class Lists : public testing::Test {
 protected:
  /// The next so many bytes, with a live word after them.
  Span add(Bytes size) {
    const Span block = Span::of(next_, size);
    lists_.add(block);
    starts_.fill(Span::of(block.end, kWord));
    next_ = block.end + kWord;
    return block;
  }

  HeapContext heap_{builtin_collectors(), {split_flags("-Xmx64m")}};
  ObjectStarts starts_{heap_.memory};
  Span memory_ = heap_.memory.commit_initial(heap_.memory.reserved());
  Address next_ = memory_.start;
  FreeLists lists_{starts_, /*follows_demand=*/true};
};

TEST_F(Lists, TheDictionarySplitsTheSmallestBlockThatFits) {
  add(4_KiB);
  add(64_KiB);
  const Span best = add(16_KiB);

  EXPECT_EQ(lists_.take_large(10_KiB, 12_KiB), (Span{best.start + 4_KiB, best.end}));

  EXPECT_TRUE(lists_.contains(Span::of(best.start, 4_KiB)));
  EXPECT_TRUE(lists_.take_large(65_KiB, 65_KiB).empty());
  EXPECT_EQ(lists_.bytes(), 72_KiB);
}

TEST_F(Lists, ABatchIsCutOnlyFromBlocksThatAreNotInDemand) {
  add(48_B);
  const Span spare = add(72_B);
  lists_.note_demand(48_B, 1);
  lists_.forecast_demand();
  std::vector<Address> batch;

  lists_.take_batch(24_B, 100, batch);

  EXPECT_THAT(batch, testing::UnorderedElementsAre(spare.start, spare.start + 24_B, spare.start + 48_B));
  EXPECT_EQ(lists_.bytes(), 48_B);
}

TEST_F(Lists, TheForecastFollowsTheDemand) {
  lists_.note_demand(32_B, 400);
  lists_.forecast_demand();
  EXPECT_EQ(lists_.surplus(32_B), -400);
  lists_.forecast_demand();
  EXPECT_EQ(lists_.surplus(32_B), -100);
}

TEST_F(Lists, TheFiguresCountTheRoomAboveTheTopAsABlock) {
  add(1_KiB);
  add(1_KiB);
  add(4_KiB);
  add(kWord);

  const FreeBlocks figures = lists_.figures(10_KiB);

  EXPECT_THAT(figures.indexed, testing::FieldsAre(2_KiB, 1_KiB, 2));
  EXPECT_THAT(figures.dictionary, testing::FieldsAre(14_KiB, 10_KiB, 2));
  EXPECT_DOUBLE_EQ(figures.fragmentation, 1 - (1 + 1 + 16 + 100) / 256.0);
}

TEST_F(Lists, ACardInAHugeBlockLeadsStraightToItsStartAfterEverySplit) {
  add(3_KiB + kWord);
  Span rest = add(31_MiB);
  for (Bytes size = 4_KiB; size < rest.size(); size = align_down(size + size / 8, kWord)) {
    const Span piece = lists_.take_large(size, size);
    for (Address at = piece.start; at < piece.end; at += 24_B)
      starts_.fill({at, std::min(at + 24_B, piece.end)});
    rest.end = piece.start;
    for (const Address inside : {rest.start + rest.size() / 2, rest.end}) {
      ASSERT_EQ(starts_.object_before(align_down(inside, kCardSize)).address(), rest.start) << size.count;
    }
  }
}

/// Plants an object in each card from the lowest up: a search finds it only if it looks at that card.
/// That spoils the block's entries.
std::size_t cards_searched(const ObjectStarts& starts, Span block) {
  const Address last = align_down(block.end, kCardSize);
  std::size_t searched = 0;
  for (Address card = align_up(block.start, kCardSize); card < last; card += kCardSize) {
    starts.record(card, kWord);
    if (starts.object_before(last).address() == card) ++searched;
  }
  return searched;
}

class HugeBlock : public Lists, public testing::WithParamInterface<std::tuple<int, int>> {};
INSTANTIATE_TEST_SUITE_P(MebibytesAndSplits, HugeBlock,
                         testing::Combine(testing::Values(31, 33), testing::Values(0, 1, 1000)));

TEST_P(HugeBlock, IsSearchedInLogarithmicallyManySteps) {
  const auto [mebibytes, splits] = GetParam();
  Span rest = add(1_MiB * mebibytes);
  for (int split = 0; split < splits; ++split) rest.end = lists_.take_large(4_KiB, 4_KiB).start;

  const std::size_t searched = cards_searched(starts_, rest);

  EXPECT_GT(searched, 0U);
  EXPECT_LE(searched, std::bit_width(rest.size() / kCardSize) + 1);
}

TEST_F(Lists, AgreeWithAModelThroughRandomUse) {
  std::mt19937 random{1};
  std::map<Address, Bytes> model;
  for (int step = 0; step < 30'000; ++step) {
    const Bytes size = kWord * (2 + random() % (random() % 4 == 0 ? 600 : 8));
    if (const auto action = random() % 4; action < 2) {
      model[add(size).start] = size;
    } else if (action == 2) {
      const auto any =
          model.lower_bound(memory_.start + Bytes{random() % ((next_ - memory_.start).count + 1)});
      if (any == model.end()) continue;
      const Span block = Span::of(any->first, any->second);
      ASSERT_TRUE(lists_.contains(block)) << step;
      lists_.remove(block);
      ASSERT_FALSE(lists_.contains(block)) << step;
      model.erase(any);
    } else if (const Span taken =
                   FreeLists::is_indexed(size) ? lists_.take_small(size) : lists_.take_large(size, size);
               !taken.empty()) {
      const auto from = std::prev(model.upper_bound(taken.start));
      ASSERT_EQ(taken, Span::of(from->first + from->second - size, size)) << step;
      if ((from->second -= size) < FreeLists::kSmallest) model.erase(from);
    }
  }
  Bytes total;
  for (const auto& [start, size] : model) {
    ASSERT_EQ(header_of(Ref::at(start)).size(), size);
    total += size;
  }
  EXPECT_EQ(lists_.bytes(), total);
}

/// Every allocation goes to the old generation, in order.
const std::string kDirect = kExplicitCycles + "-XX:-UseTLAB -XX:PretenureSizeThreshold=8 ";

TEST(FreeListSpace, ASweepJoinsDeadNeighboursAndMovesNothing) {
  CmsHeap heap{kDirect + "-XX:-UseCMSAdaptiveFreeLists"};
  const Local blobs{heap.mutator(), heap.new_blobs_of(96_B, 4001)};
  const Ref last = heap.mutator().load(blobs, 4000);
  heap.thin(blobs, 4);

  heap.collect_full();

  EXPECT_THAT(heap.free_blocks().indexed, testing::FieldsAre(288_B * 1000, 288_B, 1000));
  EXPECT_EQ(heap.mutator().load(blobs, 4000), last);
}

TEST(FreeListSpace, KeepsAsManyBlocksOfASizeApartAsAreInDemand) {
  CmsHeap heap{kDirect + "-XX:+UseCMSAdaptiveFreeLists"};
  const Local blobs{heap.mutator(), heap.new_blobs_of(96_B, 4001)};
  heap.thin(blobs, 4);

  heap.collect_full();
  EXPECT_THAT(heap.free_blocks().indexed, testing::FieldsAre(288_B * 1000, 96_B, 3000));

  for (int idle = 0; idle < 7; ++idle) heap.collect_full();
  EXPECT_THAT(heap.free_blocks().indexed, testing::FieldsAre(288_B * 1000, 288_B, 1000));
}

TEST(FreeListSpace, IsOneBlockAgainOnceAllIsDead) {
  Gate gate;  // It makes the sweep stop again and again in mid-run.
  CmsHeap heap{kExplicitCycles + "-XX:-UseCMSAdaptiveFreeLists", gate.hooks()};
  Local blobs{heap.mutator(), heap.new_blobs_of(200_B, 20'000)};
  heap.thin(blobs, 2);
  heap.collect_full();
  heap.thin(blobs, 6);
  heap.collect_full();
  ASSERT_GT(heap.free_blocks().indexed.count, 1000U);

  blobs.set(Ref{});
  heap.collect_full();

  EXPECT_THAT(heap.free_blocks().dictionary, testing::FieldsAre(24_MiB, 24_MiB, 1));
  EXPECT_EQ(heap.free_blocks().fragmentation, 0);
}

TEST(FreeListSpace, PromotionFillsHolesOfTheObjectsOwnSizeBeforeItRaisesTheTop) {
  for (const char* young : {"-XX:+UseParNewGC", "-XX:-UseParNewGC"}) {
    CmsHeap heap{kExplicitCycles + young};
    const Local blobs{heap.mutator(), heap.new_blobs_of(96_B, 20'000)};
    heap.collect_young();
    heap.thin(blobs, 2);
    heap.collect_full();
    const Address top = heap.space(SpaceRole::kOld).top;
    const Bytes holes = heap.free_blocks().indexed.total;

    for (std::size_t index = 1; index < 16'000; index += 2)
      heap.mutator().store(blobs, index, heap.new_blob(96_B));
    heap.collect_young();

    EXPECT_EQ(heap.space(SpaceRole::kOld).top, align_up(top, kCardSize));
    EXPECT_EQ(holes - heap.free_blocks().indexed.total, 96_B * 8000);
  }
}

TEST(FreeListSpace, PromotesObjectsTooSmallForAnyListBesideItsHoles) {
  CmsHeap heap{kExplicitCycles};
  const Local blobs{heap.mutator(), heap.new_blobs_of(64_B, 20'000)};
  heap.collect_young();
  heap.thin(blobs, 2);
  heap.collect_full();
  const Local empty_ones{heap.mutator(), heap.new_blobs_of(kWord, 1000)};
  heap.collect_young();
  EXPECT_TRUE(heap.is_in(SpaceRole::kOld, heap.mutator().load(empty_ones, 999)));
}

}  // namespace
}  // namespace gclab::test
