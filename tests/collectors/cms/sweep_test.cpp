// The sweep and the reset on several workers, over a space that the test fills and marks itself.
#include <numeric>
#include <random>

#include <gclab/collectors/hotspot/cms/coalescer.hpp>
#include <gclab/collectors/hotspot/cms/phases.hpp>

#include "support/cms_heap.hpp"
#include "support/taking_turns.hpp"

namespace gclab::test {
namespace {

/// Two that are used alike hold the same blocks at the same offsets.
class SweptSpace {
 public:
  explicit SweptSpace(const std::string& flags)
      : heap_{builtin_collectors(), {split_flags(kQuietCms + flags)}} {}

  HeapContext& heap() { return heap_; }
  cms::Cycle& cycle() { return cycle_; }

  /// Mostly small objects of a few sizes, with some of any size.
  void allocate(Bytes total) {
    for (Bytes made; made < total;) {
      const std::size_t luck = random_() % 20'000;
      const Bytes size = kWord * (1 + random_() % (luck == 0 ? 60'000 : luck < 500 ? 400 : 8));
      const Span object = cycle_.space.allocate(size, Growth::kNone);
      made += size;
      if (object.empty()) continue;
      set_header(Ref::at(object.start), Header::array(Kind::kDataArray, 0, size - kWord, 0, size));
      objects_.push_back(object);
    }
  }

  /// As a remark leaves it. Objects live or die in runs of all lengths.
  void mark_some() {
    std::ranges::sort(objects_, {}, &Span::start);
    bool live = false;
    std::size_t left = 0;
    std::erase_if(objects_, [&](Span object) {
      if (left-- == 0) {
        live = !live;
        left = random_() % (random_() % 2000 == 0 ? 10'000 : 6);
      }
      if (live) cycle_.generations.live().set(object, true);
      return !live;
    });
    cycle_.space.to_sweep = cycle_.space.space().used_span();
    cycle_.space.treat_new_objects(cms::NewObjects::kMarked);
    cycle_.space.lists().forecast_demand();
  }

  void sweep_and_reset(Workers& workers, Staff staff) {
    cms::sweep_in_pause(cycle_, workers, staff);
    EXPECT_TRUE(cms::reset(cycle_, workers, staff, [] { return false; }));
  }

  /// The size of each block, and whether it is listed.
  std::vector<std::pair<Bytes, bool>> blocks() {
    std::vector<std::pair<Bytes, bool>> all;
    for_each_object(cycle_.space.space().used_span(), [&](Ref object, Header header) {
      all.emplace_back(header.size(),
                       header.kind() == Kind::kFiller &&
                           cycle_.space.lists().contains(Span::of(object.address(), header.size())));
    });
    return all;
  }

  /// The survivors are the only objects, and the lists have all else that is large enough.
  bool holds_only_survivors() {
    std::vector<Span> found;
    Bytes free;
    for_each_object(cycle_.space.space().used_span(), [&](Ref object, Header header) {
      if (header.kind() != Kind::kFiller) return found.push_back(Span::of(object.address(), header.size()));
      if (header.size() >= cms::FreeLists::kSmallest) free += header.size();
    });
    std::ranges::sort(objects_, {}, &Span::start);
    return found == objects_ && free == cycle_.space.lists().bytes();
  }

 private:
  HeapContext heap_;
  cms::Cycle cycle_{heap_, {}};
  std::mt19937 random_{1};
  std::vector<Span> objects_;
};

Workers workers_in_turn(unsigned count, std::vector<std::size_t>& tasks) {
  return {count, std::make_unique<TakingTurns>(tasks),
          [](unsigned) { return std::unique_ptr<StealPolicy>{}; }, nullptr};
}

class ParallelSweep : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Flags, ParallelSweep,
                         testing::Values("-XX:+UseCMSAdaptiveFreeLists", "-XX:-UseCMSAdaptiveFreeLists",
                                         "-XX:+ZapUnusedHeapArea"),
                         name_after_flags);

TEST_P(ParallelSweep, LeavesTheSameBlocksAndListsAsOneThread) {
  SweptSpace alone{GetParam()};
  SweptSpace shared{GetParam() + " -XX:ConcGCThreads=4"};
  Workers workers{shared.heap(), Workers::Concurrent{}};
  for (const Bytes total : {8_MiB, 1_MiB, 64_KiB, 0_B, 3_MiB}) {
    for (SweptSpace* space : {&alone, &shared}) {
      space->allocate(total);
      space->mark_some();
      space->sweep_and_reset(workers, space == &alone ? Staff::kOne : Staff::kAll);
    }
    ASSERT_TRUE(shared.holds_only_survivors()) << total.count;
    ASSERT_TRUE(alone.blocks() == shared.blocks()) << total.count;
  }
}

TEST_P(ParallelSweep, LetsAMutatorAllocateWhereverItYields) {
  SweptSpace space{GetParam()};
  std::vector<std::size_t> tasks;
  Workers workers = workers_in_turn(4, tasks);
  for (int cycle = 0; cycle < 2; ++cycle) {
    space.allocate(6_MiB);
    space.mark_some();
    std::size_t steps = 0;
    for (std::size_t polls = 0; !cms::sweep(space.cycle(), workers, [&] { return ++polls > steps; });
         polls = 0) {
      ++steps;
      space.allocate(4_KiB);
    }
    EXPECT_TRUE(cms::reset(space.cycle(), workers, Staff::kAll, [] { return false; }));
    EXPECT_GT(steps, 10U);
    ASSERT_TRUE(space.holds_only_survivors());
  }
  EXPECT_GT(tasks.size(), 10U);
}

TEST(Sweep, GivesTheWorkersAllButTheEndsOfTheSpaceInFewRounds) {
  SweptSpace space{""};
  std::vector<std::size_t> tasks;
  Workers workers = workers_in_turn(64, tasks);
  space.allocate(16_MiB);
  space.mark_some();

  space.sweep_and_reset(workers, Staff::kAll);

  EXPECT_GE(std::reduce(tasks.begin(), tasks.end()), 15_MiB / 128_KiB);
  EXPECT_LE(tasks.size(), 6U);
}

TEST(Sweep, FilesAHoleUnreadOnceItOutgrowsTheSizesInDemand) {
  SweptSpace space{""};
  const Span hole = space.cycle().space.allocate(1_MiB, Growth::kNone);
  space.cycle().space.lists().note_demand(48_B, 100);
  space.cycle().space.lists().forecast_demand();
  cms::Coalescer coalescer{space.cycle().space};

  coalescer.add(Span::of(hole.start, 40_B), /*listed=*/false);
  EXPECT_FALSE(coalescer.try_extend(hole.end));
  coalescer.add(Span::of(hole.start + 40_B, 16_B), /*listed=*/false);
  EXPECT_TRUE(coalescer.try_extend(hole.end));
  EXPECT_EQ(coalescer.run(), hole);
}

TEST(Reset, IsSharedInALargeGeneration) {
  SweptSpace space{"-Xms64m -Xmx64m"};
  std::vector<std::size_t> tasks;
  Workers workers = workers_in_turn(4, tasks);
  const Span all = space.cycle().space.allocate(48_MiB + kWord, Growth::kNone);
  space.cycle().generations.live().set(all, true);
  space.cycle().space.to_reset = all;

  EXPECT_TRUE(cms::reset(space.cycle(), workers, Staff::kAll, [] { return false; }));

  EXPECT_EQ(space.cycle().generations.live().live_bytes(all), 0_B);
  EXPECT_THAT(tasks, testing::ElementsAre(testing::Gt(8U)));
}

TEST(Promoters, ReturnWhatIsLeftOfTheirBatchesHoweverManyTheyAre) {
  constexpr unsigned kPromoters = 64;
  constexpr std::size_t kEach = 144;  // The last takes a batch as large as all before it.
  SweptSpace swept{""};
  cms::FreeListSpace& space = swept.cycle().space;
  const Span memory = space.allocate(2_MiB, Growth::kNone);
  for (Address at = memory.start; at < memory.end; at += 64_B) {
    space.lists().add(Span::of(at, 48_B));
    swept.cycle().old.starts().fill(Span::of(at + 48_B, 16_B));
  }

  ASSERT_TRUE(space.begin_promotion(kPromoters));
  for (std::size_t object = 0; object < kPromoters * kEach; ++object)
    ASSERT_TRUE(memory.contains(space.promoter(object % kPromoters).claim(48_B, 1_KiB).start));
  space.end_promotion();

  const std::size_t left = 2_MiB / 64_B - kPromoters * kEach;
  EXPECT_EQ(space.lists().bytes(), 48_B * left);
  EXPECT_EQ(std::ranges::count(swept.blocks(), std::pair{48_B, true}), left);
}

}  // namespace
}  // namespace gclab::test
