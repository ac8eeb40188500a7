// Workers with nothing to do sleep, even when they far outnumber the CPUs, and their time is not called work.
#include <atomic>

#include "forest.hpp"
#include "support/sample.hpp"
#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

constexpr unsigned kManyWorkers = 64;

/// At most two of the allowed CPUs.
Cpus few_cpus() {
  Cpus cpus = allowed_cpus();
  cpus.resize(std::min<std::size_t>(cpus.size(), 2));
  return cpus;
}

TEST(WaitingWorkers, SleepInsideATraceAndWakeWhenWorkIsShared) {
  for (const unsigned count : {2U, kManyWorkers}) {
    Workers workers = make_workers(count, "tasks");
    std::atomic<unsigned> first{count};
    std::vector<std::atomic<bool>> arrived(count);
    std::atomic<bool> another_has_worked{false};
    Forest forest{1, 1000};
    forest.before_stealing = [&](Worker& worker) { arrived[worker.index()] = true; };
    forest.before_visit = [&](Worker& worker) {
      if (unsigned nobody = count; first.compare_exchange_strong(nobody, worker.index())) {
        EXPECT_TRUE(eventually([&] {
          return std::count(arrived.begin(), arrived.end(), true) == count - 1 &&
                 others_sleep(worker.index());
        }));
      } else if (first != worker.index()) {
        another_has_worked = true;
      } else if (worker.queue().offered() > 0) {
        EXPECT_TRUE(eventually([&] {
          worker.balance();
          return another_has_worked.load();
        }));
      }
    };

    forest.trace(workers);

    EXPECT_TRUE(forest.each_visited_once());
    EXPECT_TRUE(another_has_worked);
  }
}

TEST(WaitingWorkers, SleepBetweenCollectionsEvenIfTheyHaveCpusOfTheirOwn) {
  TestHeap heap{"-XX:+UseParallelGC -Xmx16m -XX:+BindGCTaskThreadsToCPUs"};
  const Local list{heap.mutator(), heap.new_list(300)};

  heap.mutator().collect();

  EXPECT_FALSE(gang_threads().empty());
  EXPECT_TRUE(eventually([] { return others_sleep(); }));
}

/// Adds up the workers' times over all collections.
struct TimeSheet final : EventSink {
  void on_pause(const PauseEvent& pause) override {
    for (const CollectionEvent& collection : pause.collections) {
      ++collections;
      for (const WorkerFigures& worker : collection.workers) {
        work += worker.work_seconds;
        waiting += worker.idle_seconds + worker.termination_seconds;
        total += collection.seconds;
      }
    }
  }

  int collections = 0;
  double work = 0;
  double waiting = 0;
  double total = 0;
};

TEST(WaitingWorkers, ShowAsIdleThroughTenThousandTinyCollectionsOnFewCpus) {
  const int collections = sampled(10'000);
  const RestrictedTo few{few_cpus()};
  TimeSheet sheet;
  TestHeap heap{"-XX:+UseParallelGC -Xmx16m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC -XX:ParallelGCThreads=" +
                std::to_string(kManyWorkers)};
  heap.heap().unsubscribe(heap.recorder());
  heap.heap().subscribe(sheet);
  Local list{heap.mutator()};

  for (int collection = 0; collection < collections; ++collection) {
    if (collection % 10 == 0) list.set(heap.new_list(300));
    heap.mutator().collect(Collection::kYoung);
  }

  EXPECT_TRUE(heap.is_list(list, 300));
  EXPECT_GE(sheet.collections, collections);
  EXPECT_LT(sheet.work / sheet.total, 0.1);
  EXPECT_GT(sheet.waiting / sheet.total, 0.75);
  EXPECT_TRUE(eventually([] { return others_sleep(); }));
}

}  // namespace
}  // namespace gclab::test
