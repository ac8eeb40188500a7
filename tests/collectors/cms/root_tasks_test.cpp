// Into how many tasks a pause cuts the objects that are roots of the old generation.
#include <filesystem>

#include "support/cms_heap.hpp"
#include "support/taking_turns.hpp"

namespace gclab::test {
namespace {

/// The tasks of each parallel phase, in the latest pause of each kind.
class TaskCounts final : public EventSink {
 public:
  Registry registry() {
    Registry registry = builtin_collectors();
    registry.add_factory<Executor>("turns", "Counts tasks", [this](const ExecutorSetup&) {
      return std::make_unique<TakingTurns>(running_);
    });
    return registry;
  }
  void on_pause(const PauseEvent& pause) override {
    if (pause.collections.empty()) return;
    latest_[std::string{name_of(pause.collections.back().kind)}] = std::exchange(running_, {});
  }
  const std::vector<std::size_t>& in(const std::string& kind) const { return latest_.at(kind); }

 private:
  std::vector<std::size_t> running_;
  std::map<std::string, std::vector<std::size_t>> latest_;
};

class RootTasks : public testing::Test {
 protected:
  /// With an eden of 12 MiB, survivor spaces of 6 MiB and an old generation of 24 MiB.
  ConcurrentHeap& start(const std::string& flags, const HeapOptions& options = {}) {
    heap_.emplace(kQuietCms + "-Xms48m -Xmx48m -Xmn24m -XX:SurvivorRatio=2 -XX:GCExecutor=turns " + flags,
                  options, registry_);
    heap_->heap().subscribe(counts_);
    return *heap_;
  }

  /// The fewer of the initial mark's and the remark's, in a cycle under kExplicitCycles.
  std::size_t tasks_in_a_cycle() {
    heap_->collect_full();
    return std::min(counts_.in("initial_mark").at(0), counts_.in("remark").at(0));
  }

  TaskCounts counts_;
  Registry registry_ = counts_.registry();
  std::optional<ConcurrentHeap> heap_;
};

TEST_F(RootTasks, CutTheSurvivorsOfEitherYoungCollector) {
  for (const char* young : {"-XX:+UseParNewGC", "-XX:-UseParNewGC"}) {
    ConcurrentHeap& heap =
        start(kExplicitCycles + "-XX:MaxTenuringThreshold=15 -XX:TargetSurvivorRatio=100 " + young);
    Local blobs{heap.mutator(), heap.new_node(0)};
    EXPECT_LT(tasks_in_a_cycle(), 10U);
    blobs.set(heap.new_blobs_of(200_B, 20'000));

    EXPECT_GE(tasks_in_a_cycle(), 50U) << young;

    heap.thin(blobs, 3);  // The buffers will start elsewhere.
    EXPECT_GE(tasks_in_a_cycle(), 15U) << young;
    EXPECT_GE(tasks_in_a_cycle(), 15U) << young;
    EXPECT_TRUE(heap.is_in(SpaceRole::kFrom, blobs));
  }
}

TEST_F(RootTasks, CutALongYoungArray) {
  ConcurrentHeap& heap = start(kExplicitCycles + "-XX:MaxTenuringThreshold=15 -XX:TargetSurvivorRatio=100");
  const Local array{heap.mutator(), heap.mutator().allocate_references(1'000'000)};
  heap.mutator().store(array, 999'999, heap.new_blob(13_MiB));

  EXPECT_GE(tasks_in_a_cycle(), 60U);
  EXPECT_GE(heap.space(SpaceRole::kOld).used(), 13_MiB);
}

TEST_F(RootTasks, CutWhatACompactionLeavesInEden) {
  ConcurrentHeap& heap = start(kExplicitCycles + "-XX:TLABSize=8m -XX:-ResizeTLAB");
  const Local old{heap.mutator(), heap.new_blob(23_MiB)};
  const Local blobs{heap.mutator(), heap.new_blobs_of(200_B, 50'000)};
  heap.thin(blobs, 2);
  heap.collect_young();
  ASSERT_EQ(heap.journal().count("full"), 1);

  EXPECT_GE(tasks_in_a_cycle(), 50U);
}

TEST_F(RootTasks, StillCutEdenAfterAFailedPromotion) {
  ConcurrentHeap& heap = start(
      "-XX:-UseCMSCompactAtFullCollection -XX:+CMSParallelFullGC -XX:-CMSParallelInitialMarkEnabled "
      "-XX:-CMSParallelRemarkEnabled -XX:TLABSize=64k -XX:-ResizeTLAB");
  const Local old{heap.mutator(), heap.new_blob(23_MiB)};
  const Local blobs{heap.mutator(), heap.new_blobs_of(200_B, 50'000)};

  heap.collect_young();

  ASSERT_TRUE(heap.journal().collections(CollectionKind::kYoung).at(0).promotion_failed);
  ASSERT_TRUE(heap.journal().collections(CollectionKind::kFull).at(0).swept);
  // The evacuation comes first, and then the marking.
  EXPECT_GE(counts_.in("full").at(1), 140U);
}

TEST_F(RootTasks, CutThePermanentGeneration) {
  ConcurrentHeap& heap = start(kExplicitCycles + "-XX:PermSize=8m", {.dialect = Dialect::kJdk7});
  Local last{heap.mutator()};
  while (heap.space(hotspot::kPermanent).used() < 4_MiB) {
    heap.new_permanent_blob(1000_B);
    last.set(heap.new_permanent_node(0));
  }
  heap.mutator().store(last, kLeft, heap.new_blob(13_MiB));

  EXPECT_GE(tasks_in_a_cycle(), 64U);
  EXPECT_GE(heap.space(SpaceRole::kOld).used(), 13_MiB);
}

TEST_F(RootTasks, CutASharedArchiveInACycleAndInACompaction) {
  std::string folder = testing::TempDir() + "gclab-XXXXXX";
  ASSERT_NE(mkdtemp(folder.data()), nullptr);
  const std::string share =
      "-XX:SharedBaseAddress=512m -XX:SharedArchiveFile=" + folder + "/archive -Xshare:";
  ConcurrentHeap& dumping = start(share + "dump");
  write_archive(dumping.mutator(), {{"blobs", dumping.new_blobs(4_MiB)}}, [](Ref) { return false; });

  start(kExplicitCycles + share + "on");
  EXPECT_GE(tasks_in_a_cycle(), 64U);

  start(share + "on -XX:+CMSParallelFullGC").collect_full();
  EXPECT_GE(counts_.in("full").front(), 64U);  // Marking.
  EXPECT_GE(counts_.in("full").back(), 64U);   // Moving.
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace gclab::test
