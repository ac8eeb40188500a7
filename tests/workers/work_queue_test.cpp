// A worker's queue keeps every task as it moves between the stack, the overflow tier and the deque.
#include <numeric>

#include <gmock/gmock.h>

#include <gclab/workers/detail/work_queue.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

using detail::WorkQueue;
using Tasks = std::vector<Task>;

constexpr std::size_t kMoreThanAStack = WorkQueue::kStackCapacity * 5 + 3;

Tasks first_tasks(std::size_t count) {
  Tasks tasks(count);
  std::iota(tasks.begin(), tasks.end(), 0);
  return tasks;
}

void push_tasks(WorkQueue& queue, std::size_t count) {
  for (const Task task : first_tasks(count)) queue.push(task);
}

/// In the reverse of the order in which they come off.
Tasks pop_all(WorkQueue& queue) {
  Tasks tasks;
  while (queue.top() != queue.base() || queue.refill()) {
    queue.set_top(queue.top() - 1);
    tasks.push_back(*queue.top());
  }
  return {tasks.rbegin(), tasks.rend()};
}

TEST(WorkQueue, DoesNotOverflowUntilItsStackIsFull) {
  WorkQueue queue;
  push_tasks(queue, WorkQueue::kStackCapacity);
  EXPECT_EQ(queue.take_overflow_count(), 0U);

  queue.push(0);

  EXPECT_GT(queue.take_overflow_count(), 0U);
  EXPECT_EQ(queue.take_overflow_count(), 0U);
}

TEST(WorkQueue, StaysLastInFirstOutAcrossOverflow) {
  WorkQueue queue;
  push_tasks(queue, kMoreThanAStack);
  EXPECT_EQ(pop_all(queue), first_tasks(kMoreThanAStack));
}

TEST(WorkQueue, LetsAKernelWriteAWholeRecordPastTheLimit) {
  WorkQueue queue;
  const Tasks tasks = first_tasks(WorkQueue::kStackCapacity + WorkQueue::kHeadroom);
  queue.set_top(std::copy(tasks.begin(), tasks.end(), queue.base()));

  queue.spill();

  EXPECT_LE(queue.top(), queue.limit());
  EXPECT_EQ(pop_all(queue), tasks);
}

TEST(WorkQueue, OffersNothingUntilItSharesAndThenItsOldestTasks) {
  WorkQueue victim;
  WorkQueue thief;
  push_tasks(victim, 8);
  EXPECT_FALSE(thief.steal_from(victim));

  victim.share();

  EXPECT_EQ(victim.offered(), 4U);
  ASSERT_TRUE(thief.steal_from(victim));
  EXPECT_THAT(pop_all(thief), testing::ElementsAre(0));
  EXPECT_THAT(pop_all(victim), testing::ElementsAre(1, 2, 3, 4, 5, 6, 7));
}

TEST(WorkQueue, GivesUpItsOldestTasksSinglyAndTheRestInGrowingBatches) {
  WorkQueue victim;
  WorkQueue thief;
  push_tasks(victim, 2000);
  victim.share();

  std::vector<std::size_t> batches;
  while (batches.size() < 7 && thief.steal_from(victim)) batches.push_back(pop_all(thief).size());

  EXPECT_THAT(batches, testing::ElementsAre(1, 1, 2, 3, 4, 6, 9));
}

TEST(WorkQueue, LetsAThiefReachTheTasksThatOverflowed) {
  WorkQueue victim;
  WorkQueue thief;
  push_tasks(victim, kMoreThanAStack);

  Tasks stolen;
  for (victim.share(); thief.steal_from(victim); victim.share()) {
    for (const Task task : pop_all(thief)) stolen.push_back(task);
  }

  EXPECT_THAT(pop_all(victim), testing::ElementsAre(kMoreThanAStack - 1));
  std::sort(stolen.begin(), stolen.end());
  EXPECT_EQ(stolen, first_tasks(kMoreThanAStack - 1));
}

TEST(WorkQueue, HandsOverAllItsTasksOldestFirst) {
  WorkQueue queue;
  push_tasks(queue, kMoreThanAStack);
  Tasks tasks;

  queue.take_all(tasks);

  EXPECT_EQ(tasks, first_tasks(kMoreThanAStack));
  EXPECT_FALSE(queue.refill());
}

TEST(WorkQueue, OverflowsInARealCollectionAndLosesNoObject) {
  TestHeap heap{"-XX:+UseParallelGC -XX:ParallelGCThreads=3 -Xms64m -Xmx64m -Xmn32m"};
  Mutator& mutator = heap.mutator();
  const Local wide{mutator, mutator.allocate(heap.heap().define_record(2, kMoreThanAStack))};
  for (std::size_t slot = 0; slot < kMoreThanAStack; ++slot) mutator.store(wide, slot, heap.new_node(1));

  mutator.collect(Collection::kFull);

  ASSERT_EQ(heap.recorder().collections.size(), 2U);
  for (const CollectionEvent& collection : heap.recorder().collections) {
    std::uint64_t overflowed = 0;
    for (const WorkerFigures& worker : collection.workers) overflowed += worker.overflow_pushes;
    EXPECT_GE(overflowed, kMoreThanAStack - WorkQueue::kStackCapacity);
    EXPECT_EQ(collection.objects(), kMoreThanAStack + 1);
  }
}

TEST(WorkQueue, GivesUpItsOverflowWhenTheStackIsEmpty) {
  WorkQueue queue;
  for (const Task task : first_tasks(10)) queue.push(task);
  queue.spill(/*kept=*/0);
  Tasks taken;
  queue.take_all(taken);
  EXPECT_EQ(taken, first_tasks(10));
}

}  // namespace
}  // namespace gclab::test
