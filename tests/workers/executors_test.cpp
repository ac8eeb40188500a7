// What every executor owes a heap: named, pinned workers, as many as are called on, and nothing left behind.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <oneapi/tbb/global_control.h>

#include "forest.hpp"
#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

/// Has every worker join one phase, and calls `look` on each while all are there.
class Muster final : public Collector {
 public:
  Muster(HeapContext& heap, std::function<void(Worker&)> look) : workers_{heap}, look_{std::move(look)} {}

  Barrier barrier() const override { return Barrier::none(); }
  HeapUsage usage() const override { return {{{SpaceRole::kEden}}}; }
  Span allocate(const Allocation& /*request*/) override { return {}; }
  Span collect(Pause& /*pause*/, const Allocation& /*pending*/) override {
    std::atomic<unsigned> present{0};
    workers_.for_each({"muster", Staff::kAll}, workers_.size(), [&](Worker& worker, std::size_t /*task*/) {
      ++present;
      EXPECT_TRUE(eventually([&] { return present == workers_.size(); }));
      look_(worker);
    });
    return {};
  }

 private:
  Workers workers_;
  std::function<void(Worker&)> look_;
};

class AnyExecutor : public testing::TestWithParam<std::string> {
 protected:
  static std::string flag() { return " -XX:GCExecutor=" + GetParam() + " "; }

  /// Returns the CPUs that the heap reports.
  static Cpus muster(const std::string& flags, const std::function<void(Worker&)>& look) {
    Registry registry = builtin_collectors();
    registry.add_factory<Collector>("muster", "",
                                    [&](HeapContext& heap) { return std::make_unique<Muster>(heap, look); });
    Heap heap{registry, "-XX:GCCollector=muster -Xmx8m" + flag() + flags};
    Mutator{heap}.collect();
    return heap.obtained().pinned_cpus;
  }

  const tbb::global_control limit_{tbb::global_control::max_allowed_parallelism, 64};
};

INSTANTIATE_TEST_SUITE_P(Executors, AnyExecutor, testing::Values("gang", "tasks", "tbb"),
                         [](const auto& executor) { return executor.param; });

TEST_P(AnyExecutor, RunsEachWorkerOnItsCpuAndLeavesNoThreadPinned) {
  const Cpus all = allowed_cpus();
  const Cpus reversed(all.rbegin(), all.rbegin() + std::min<std::ptrdiff_t>(std::ssize(all), 8));

  const Cpus reported = muster(
      fmt::format("-XX:GCPinPolicy={} -XX:ParallelGCThreads={}", format_cpu_list(reversed), reversed.size()),
      [&](Worker& worker) {
        EXPECT_THAT(allowed_cpus(), ElementsAre(reversed[worker.index()]));
        EXPECT_EQ(worker.figures().cpu, reversed[worker.index()]);
      });

  EXPECT_EQ(reported, reversed);
  EXPECT_EQ(allowed_cpus(), all);
  for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
    cpu_set_t mask{};
    if (sched_getaffinity(std::stoi(task.path().filename()), sizeof mask, &mask) != 0) continue;
    // A joined thread lingers there for a moment.
    EXPECT_TRUE(CPU_COUNT(&mask) == std::ssize(all) || eventually([&] { return !exists(task.path()); }));
  }
}

TEST_P(AnyExecutor, NamesItsThreadsButNotTheCallersAndOnlyWhileTheyAreItsOwn) {
  const std::thread::id caller = std::this_thread::get_id();

  muster("-XX:ParallelGCThreads=5", [&](Worker& worker) {
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    EXPECT_EQ(name.data() == fmt::format("gclab-gc-{}", worker.index()),
              std::this_thread::get_id() != caller);
  });

  EXPECT_TRUE(eventually([] { return gang_threads().empty(); }));
}

TEST_P(AnyExecutor, CallsOnOnlyAsManyWorkersAsTheMutatorsAndTheHeapNeed) {
  TestHeap heap{"-XX:+UseParallelGC -XX:ParallelGCThreads=8 -XX:+UseDynamicNumberOfGCThreads" + flag() +
                kSmall};
  const Local list{heap.mutator(), heap.new_list(5000)};
  std::vector<std::size_t> counts;
  const auto collect = [&] {
    heap.collect_young();
    EXPECT_EQ(heap.last().objects(), 5000U);
    counts.push_back(heap.last().workers.size());
  };

  collect();
  {
    std::deque<Mutator> others;
    std::deque<BlockingRegion> asleep;
    for (int other = 0; other < 4; ++other) asleep.emplace_back(others.emplace_back(heap.heap()));
    collect();
  }
  for (int more = 0; more < 3; ++more) collect();

  EXPECT_THAT(counts, ElementsAre(2, 8, 5, 3, 2));
}

TEST(DynamicCount, FollowsHeapSizePerGCThread) {
  TestHeap heap{
      "-XX:+UseParNewGC -XX:ParallelGCThreads=8 -XX:+UseDynamicNumberOfGCThreads "
      "-XX:HeapSizePerGCThread=3m " +
      kSmall};
  heap.collect_young();
  EXPECT_EQ(heap.last().workers.size(), 5U) << "15 MiB, without the to-space";
}

TEST(TbbExecutor, HasItsThreadsBeforeTheFirstPause) {
  const tbb::global_control limit{tbb::global_control::max_allowed_parallelism, 6};
  const TestHeap heap{"-XX:+UseParallelGC -XX:ParallelGCThreads=6 -XX:GCExecutor=tbb " + kSmall};
  EXPECT_GE(std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}), 6);
}

TEST(TbbExecutor, WarnsOfTheEmbeddersLimitAndKeepsToIt) {
  const tbb::global_control limit{tbb::global_control::max_allowed_parallelism, 1};
  TestHeap heap{"-XX:+UseParallelGC -XX:ParallelGCThreads=3 -XX:GCExecutor=tbb " + kSmall};
  const Local list{heap.mutator(), heap.new_list(5000)};

  heap.collect_young();

  EXPECT_THAT(heap.complaints(), ElementsAre(testing::HasSubstr("only 1 of the 3")));
  EXPECT_EQ(heap.last().workers[0].objects, 5000U);
  EXPECT_FALSE(heap.last().workers[1].cpu) << "it never woke";
}

}  // namespace
}  // namespace gclab::test
