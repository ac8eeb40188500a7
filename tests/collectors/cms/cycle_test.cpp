// The background cycle: what it keeps and frees, and what the mutators may do meanwhile.
#include <gmock/gmock.h>

#include "support/cms_heap.hpp"
#include "support/sample.hpp"

namespace gclab::test {
namespace {

using cms::Stage;
using testing::ElementsAre;

/// With the gate in place, marking a list reaches its end last.
void hide_the_end_of_a_list(bool young_collection, cms::Hooks hooks, Gate& gate) {
  hooks.between_steps = gate.hooks().between_steps;
  CmsHeap heap{kCycleAfterEachPause, hooks};
  Mutator& mutator = heap.mutator();
  const Local list{mutator, heap.new_list(5000)};
  heap.run_to(gate, Stage::kMark);

  Ref before_last = list.get();
  for (int step = 0; step < 4998; ++step) before_last = mutator.load(before_last, kLeft);
  mutator.store(list, kRight, mutator.load(before_last, kLeft));
  mutator.store(before_last, kLeft, Ref{});
  if (young_collection) heap.collect_young();
  gate.open();
  heap.await_cycles(1);

  EXPECT_EQ(heap.value_of(mutator.load(list, kRight)), 4999);
}

TEST(Marking, FindsAnObjectThatMovedBehindIt) {
  Gate gate;
  for (const bool young_collection : {false, true}) hide_the_end_of_a_list(young_collection, {}, gate);
}

TEST(MarkingDeathTest, LosesThatObjectWithoutTheBarrierOrTheModUnionTable) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  Gate gate;
  EXPECT_DEATH(hide_the_end_of_a_list(false, {.barrier = false}, gate), "reachable but not marked");
  EXPECT_DEATH(hide_the_end_of_a_list(true, {.mod_union = false}, gate), "reachable but not marked");
}

class MidCycle : public testing::TestWithParam<Stage> {};
INSTANTIATE_TEST_SUITE_P(Stages, MidCycle,
                         testing::Values(Stage::kMark, Stage::kPreclean, Stage::kSweep, Stage::kReset),
                         name_of_stage);

TEST_P(MidCycle, AMutatorAllocatesPromotesAndKeepsWhatItMade) {
  Gate gate;
  CmsHeap heap{kCycleAfterEachPause, gate.hooks()};
  Local list{heap.mutator(), heap.new_list(50'000)};
  heap.run_to(gate, GetParam());

  // The list's only holder is now an object that marking has never visited.
  const Local promoted{heap.mutator(), heap.new_node(7)};
  heap.mutator().store(promoted, kRight, list);
  list.set(Ref{});
  const Local direct{heap.mutator(), heap.new_blob(7_MiB)};
  heap.make_garbage(7_MiB);
  ASSERT_TRUE(heap.is_in(SpaceRole::kOld, promoted));
  ASSERT_EQ(heap.journal().count("reset"), 0);
  gate.open();
  heap.await_cycles(1);

  EXPECT_TRUE(heap.is_list(heap.mutator().load(promoted, kRight), 50'000));
  EXPECT_EQ(Mutator::kind(direct), Kind::kDataArray);
  EXPECT_EQ(heap.journal().count("full"), 0);
}

/// Holds nothing up, but looks whether a counter moves during each phase.
class ProgressWatcher final : public EventSink {
 public:
  void on_phase_start(const ConcurrentPhase& /*phase*/) override { at_start_ = steps; }
  void on_phase_end(const ConcurrentPhase& phase) override {
    if (steps == at_start_) return;
    if (phase.name == std::string_view{"mark"}) during_mark = true;
    if (phase.name == std::string_view{"sweep"}) during_sweep = true;
  }

  std::atomic<std::uint64_t> steps{0};
  std::atomic<bool> during_mark{false};
  std::atomic<bool> during_sweep{false};

 private:
  std::uint64_t at_start_ = 0;
};

TEST(Mutators, RunWhileTheCycleMarksAndSweeps) {
  ProgressWatcher watcher;
  CmsHeap heap{kCycleAfterEachPause + "-XX:-VerifyBeforeGC -XX:-VerifyAfterGC -XX:-VerifyDuringGC"};
  heap.heap().subscribe(watcher);
  Local list{heap.mutator()};

  EXPECT_TRUE(eventually([&] {
    list.set(heap.new_list(50'000));
    heap.collect_young();
    for (const auto cycles = heap.journal().count("reset"); heap.journal().count("reset") == cycles;
         ++watcher.steps) {
      heap.mutator().store(list, kRight, list);
      heap.mutator().poll();
    }
    return watcher.during_mark && watcher.during_sweep;
  }));
}

TEST(Cycle, AnExplicitOneReturnsWhenTheGarbageIsFree) {
  CmsHeap heap{kExplicitCycles};
  Local blobs{heap.mutator(), heap.new_blobs(2_MiB)};
  heap.collect_young();
  blobs.set(Ref{});

  heap.collect_full();

  EXPECT_THAT(heap.journal().outline(),
              ElementsAre("young", "young", "initial_mark", "mark", "preclean", "remark", "sweep", "reset"));
  EXPECT_EQ(heap.old_used(), 0_B);
}

TEST(Cycle, KeepsWhatOnlyTheYoungGenerationReaches) {
  CmsHeap heap{kExplicitCycles + "-XX:MaxTenuringThreshold=15"};
  const Local young{heap.mutator(), heap.new_node(1)};
  heap.mutator().store(young, kLeft, heap.new_blob(7_MiB));

  heap.collect_full();

  EXPECT_TRUE(heap.is_in(SpaceRole::kFrom, young));
  EXPECT_EQ(heap.old_used(), 7_MiB);
}

TEST(Cycle, RunsWhileACriticalSectionIsOpenButThenDoesNotScavenge) {
  CmsHeap heap{kCycleAfterEachPause + "-XX:CMSWaitDuration=1 -XX:+CMSScavengeBeforeRemark"};
  const CriticalSection pinned{heap.mutator()};
  const Local node{heap.mutator(), heap.new_node(1)};
  const Ref before = node.get();

  heap.await_cycles(heap.journal().count("reset") + 2);

  EXPECT_EQ(node.get(), before);
}

TEST(Cycle, LeavesEdensChunksAsTheyWere) {
  const Cpus cpus = allowed_cpus();
  const DescribedMachine machine{("numa:2 pu:1(indexes=8000," + std::to_string(cpus[0]) + ")").c_str()};
  const RestrictedTo one{{cpus[0]}};
  CmsHeap heap{kCycleAfterEachPause + "-XX:CMSWaitDuration=1 -XX:+UseNUMA -XX:-UseTLAB"};
  const Local node{heap.mutator(), heap.new_blob(1_KiB)};

  heap.await_cycles(heap.journal().count("reset") + 2);

  EXPECT_EQ(heap.space(SpaceRole::kEden).used(), 1_KiB);
}

TEST(Cycle, EndsWithTheHeapAtAnyStage) {
  for (const Stage stage : {Stage::kMark, Stage::kPreclean, Stage::kSweep, Stage::kReset}) {
    Gate gate;
    CmsHeap heap{kCycleAfterEachPause + "-XX:ConcGCThreads=3", gate.hooks()};
    const Local list{heap.mutator(), heap.new_list(50'000)};
    heap.run_to(gate, stage);
    EXPECT_EQ(heap.journal().count("reset"), 0);
    gate.open();
  }
}

TEST(Cycle, MarksOnConcGCThreadsAndCountsTheirTime) {
  CmsHeap heap{kExplicitCycles + "-XX:ConcGCThreads=3"};
  const Local list{heap.mutator(), heap.new_list(50'000)};
  heap.collect_full();

  std::vector<std::string> names;
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"})
    std::ifstream{task.path() / "comm"} >> names.emplace_back();
  EXPECT_THAT(names, testing::IsSupersetOf({"gclab-conc", "gclab-conc-1", "gclab-conc-2"}));
  EXPECT_GT(heap.journal().phases().at(0).cpu_seconds, 0);
}

TEST(Pauses, RunOnOneThreadIfTheFlagsSaySo) {
  CmsHeap heap{kExplicitCycles +
               "-XX:-CMSParallelInitialMarkEnabled -XX:-CMSParallelRemarkEnabled -XX:GCPinPolicy=compact"};
  CmsHeap parallel{kExplicitCycles + "-XX:GCPinPolicy=compact"};
  const auto woke_a_second_worker = [](CmsHeap& one, CollectionKind kind) {
    const Local list{one.mutator(), one.new_list(100)};
    one.collect_full();
    return one.journal().collections(kind).back().workers.at(1).cpu.has_value();
  };
  for (const CollectionKind kind : {hotspot::kInitialMark, hotspot::kRemark}) {
    EXPECT_TRUE(eventually([&] { return woke_a_second_worker(parallel, kind); }));
    for (int round = 0; round < 5; ++round) EXPECT_FALSE(woke_a_second_worker(heap, kind));
  }
}

TEST(InitialMark, QueuesAnObjectThatManyYoungOnesShareOnlyOnce) {
  CmsHeap heap{kExplicitCycles + "-XX:MaxTenuringThreshold=15"};
  const Local shared{heap.mutator(), heap.new_blob(7_MiB)};
  const Local holders{heap.mutator(), heap.mutator().allocate_references(100'000)};
  for (std::size_t index = 0; index < 100'000; ++index) heap.mutator().store(holders, index, shared);

  heap.collect_full();

  const CollectionEvent initial_mark = heap.journal().collections(hotspot::kInitialMark).at(0);
  for (const WorkerFigures& worker : initial_mark.workers) EXPECT_EQ(worker.overflow_pushes, 0U);
}

TEST(Remark, FollowsAScavengeInItsOwnPauseIfTheFlagSaysSo) {
  CmsHeap heap{kExplicitCycles + "-XX:+CMSScavengeBeforeRemark -XX:-CMSPrecleaningEnabled"};
  heap.collect_full();

  EXPECT_THAT(heap.journal().outline(),
              ElementsAre("young", "initial_mark", "mark", "young", "remark", "sweep", "reset"));
  EXPECT_EQ(heap.journal().collections(CollectionKind::kYoung).back().cause, hotspot::kCmsFinalRemark);
}

/// A cycle that finds 3 MiB in an eden of 6.
class AbortablePreclean : public testing::Test {
 protected:
  void start(const std::string& flags) {
    heap_.emplace(kCycleAfterEachPause + "-XX:-UseTLAB -XX:CMSMaxAbortablePrecleanTime=600000 " + flags,
                  gate_.hooks());
    const Local list{heap().mutator(), heap().new_list(1000)};
    heap().run_to(gate_, Stage::kMark);
    heap().make_garbage(3_MiB);
    gate_.close_at(Stage::kAbortablePreclean);
  }
  CmsHeap& heap() { return heap_.value(); }

  Gate gate_;
  std::optional<CmsHeap> heap_;
};

TEST_F(AbortablePreclean, LastsUntilEdenIsFullEnough) {
  start("-XX:CMSScheduleRemarkEdenPenetration=75");
  gate_.open();
  heap().await([&] { return heap().journal().count("preclean") == 1; });
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
  heap().make_garbage(1536_KiB);
  heap().await_cycles(1);
  EXPECT_EQ(heap().journal().collections(hotspot::kRemark).at(0).before.young_used(), 4608_KiB);
}

TEST_F(AbortablePreclean, EndsAfterItsTime) {
  start("-XX:CMSScheduleRemarkEdenPenetration=75 -XX:CMSMaxAbortablePrecleanTime=5");
  gate_.open();
  heap().await_cycles(1);
  EXPECT_EQ(heap().journal().count("abortable-preclean"), 1);
}

TEST_F(AbortablePreclean, EndsForAnExplicitRequest) {
  start("-XX:CMSScheduleRemarkEdenPenetration=75 " + kExplicitCycles);
  heap().await([&] { return gate_.is_holding(Stage::kAbortablePreclean); });
  gate_.open();
  heap().collect_full();
  EXPECT_GE(heap().journal().count("sweep"), 2);
}

TEST_F(AbortablePreclean, EndsIfTheNextYoungCollectionWouldBeUnsafe) {
  start("-XX:CMSScheduleRemarkEdenPenetration=75");
  heap().new_blob(24_MiB - heap().old_used() - 1_KiB);
  gate_.open();
  heap().await_cycles(1);
  EXPECT_EQ(heap().journal().count("full"), 0);
}

TEST_F(AbortablePreclean, IsLeftOutIfEdenHoldsLittle) {
  start("-XX:CMSScheduleRemarkEdenPenetration=75 -XX:CMSScheduleRemarkEdenSizeThreshold=3m");
  heap().await_cycles(1);
  EXPECT_EQ(heap().journal().count("abortable-preclean"), 0);
}

TEST(Precleaning, KeepsUpWithManyCardsUntilEdenHasBeenRoundTwice) {
  constexpr std::size_t kSlots = 1'000'000;
  Gate gate;
  CmsHeap heap{kCycleAfterEachPause +
                   "-XX:CMSMaxAbortablePrecleanTime=1000000 -XX:CMSScheduleRemarkEdenPenetration=100 "
                   "-XX:CMSScheduleRemarkEdenSizeThreshold=1 -XX:-VerifyBeforeGC -XX:-VerifyAfterGC",
               gate.hooks()};
  Mutator& mutator = heap.mutator();
  const Local array{mutator, mutator.allocate_references(kSlots)};
  const auto dirty_all = [&] {
    const Local node{mutator, heap.new_node(7)};
    for (std::size_t index = 0; index < kSlots; index += 128) mutator.store(array, index, node);
  };
  heap.run_to(gate, cms::Stage::kPreclean);
  dirty_all();
  gate.close_at(cms::Stage::kAbortablePreclean);
  heap.await([&] { return gate.is_holding(cms::Stage::kAbortablePreclean); });
  dirty_all();
  heap.collect_young();
  heap.collect_young();
  gate.open();
  heap.await_cycles(1);
  EXPECT_EQ(heap.value_of(mutator.load(array, 128)), 7);
}

TEST(ModUnion, IsFilledByAllWorkersInALargeGeneration) {
  if (is_sampled()) GTEST_SKIP() << "a sanitizer would shadow 600 MiB";
  Gate gate;
  CmsHeap heap{kCycleAfterEachPause + "-Xms640m -Xmx640m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC",
               gate.hooks()};
  Mutator& mutator = heap.mutator();
  heap.new_blob(520_MiB);
  const Local list{mutator, heap.new_list(20'000)};
  heap.run_to(gate, cms::Stage::kMark);
  mutator.store(list, kRight, heap.new_node(7));
  heap.collect_young();
  gate.open();
  heap.await_cycles(1);
  EXPECT_EQ(heap.value_of(mutator.load(list, kRight)), 7);
}

}  // namespace
}  // namespace gclab::test
