// VM operations: their three steps, the threads that run them, and what the mutators do meanwhile.
#include <atomic>
#include <functional>
#include <latch>
#include <stdexcept>
#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

struct Operation final : VmOperation {
  using Body = std::function<void(const ObjectAccess&)>;
  explicit Operation(Body work = [](const ObjectAccess&) {}) : body{std::move(work)} {}

  bool at_safepoint() const override { return stops_the_world; }
  bool prologue() override {
    note("prologue");
    return proceeds;
  }
  void run(const ObjectAccess& objects) override {
    note("run");
    body(objects);
  }
  void epilogue() override { note("epilogue"); }

  void note(const std::string& step) {
    steps.push_back(std::this_thread::get_id() == maker ? step : step + " elsewhere");
  }

  Body body;
  bool stops_the_world = true;
  bool proceeds = true;
  std::thread::id maker = std::this_thread::get_id();
  Outline steps;
};

class VmOperations : public testing::TestWithParam<std::string> {
 protected:
  bool await(std::future<bool> result) {
    const BlockingRegion waiting{mutator_};
    return result.get();
  }

  TestHeap heap_{kSerial + kSmall + GetParam()};
  Mutator& mutator_ = heap_.mutator();
};
INSTANTIATE_TEST_SUITE_P(Threads, VmOperations, testing::Values("-XX:-UseVMThread", "-XX:+UseVMThread"),
                         name_after_flags);

TEST_P(VmOperations, RunOnTheVmThreadOnlyIfAskedAndOnlyTheirMiddleStep) {
  const std::string run = GetParam() == "-XX:+UseVMThread" ? "run elsewhere" : "run";
  for (const bool stops_the_world : {true, false}) {
    Operation operation;
    operation.stops_the_world = stops_the_world;
    EXPECT_TRUE(mutator_.execute(operation));
    EXPECT_EQ(operation.steps, (Outline{"prologue", run, "epilogue"}));
  }
}

TEST_P(VmOperations, AreCancelledByTheirPrologue) {
  auto operation = std::make_unique<Operation>();
  operation->proceeds = false;
  EXPECT_FALSE(mutator_.execute(*operation));
  EXPECT_EQ(operation->steps, Outline{"prologue"});
  EXPECT_FALSE(await(heap_.heap().submit(std::move(operation))));
  EXPECT_TRUE(heap_.recorder().pauses.empty());
}

TEST_P(VmOperations, AtASafepointFindEveryMutatorBetweenTwoPolls) {
  const Global counter{mutator_, heap_.new_node(0)};
  std::latch attached{1};
  const std::jthread other{[&](const std::stop_token& stop) {
    Mutator mutator{heap_.heap()};
    attached.count_down();
    for (; !stop.stop_requested(); mutator.poll()) {
      ++Mutator::data(counter, heap_.node_type());
      std::this_thread::yield();
      --Mutator::data(counter, heap_.node_type());
    }
  }};
  attached.wait();
  Operation operation{[&](const ObjectAccess&) { EXPECT_EQ(heap_.value_of(counter), 0); }};

  for (int round = 0; round < 50; ++round) mutator_.execute(operation);

  EXPECT_EQ(heap_.recorder().pauses.size(), 50U);
  EXPECT_EQ(heap_.take_outline(), Outline{});
}

TEST_P(VmOperations, WithoutASafepointDoNotWaitForARunningMutator) {
  auto operation = std::make_unique<Operation>();
  operation->stops_the_world = false;
  EXPECT_TRUE(heap_.heap().submit(std::move(operation)).get());
  EXPECT_TRUE(heap_.recorder().pauses.empty());
}

TEST_P(VmOperations, StoreThroughTheBarrier) {
  const Local parent{mutator_, heap_.new_node(1)};
  heap_.collect_full();
  {
    const Local child{mutator_, heap_.new_node(2)};
    Operation link{[&](const ObjectAccess& objects) { objects.store(parent, kLeft, child); }};
    mutator_.execute(link);
  }
  heap_.collect_young();
  EXPECT_EQ(heap_.value_of(mutator_.load(parent, kLeft)), 2);
}

TEST_P(VmOperations, ThatAreSubmittedRunInOrderOnceTheSubmitterStops) {
  std::vector<int> order;
  std::future<bool> last;
  for (int number = 0; number < 3; ++number) {
    last = heap_.heap().submit(
        std::make_unique<Operation>([&, number](const ObjectAccess&) { order.push_back(number); }));
  }
  EXPECT_TRUE(order.empty());
  EXPECT_TRUE(await(std::move(last)));
  EXPECT_EQ(order, (std::vector{0, 1, 2}));
}

TEST_P(VmOperations, ThatArePendingRunBeforeTheHeapEnds) {
  int runs = 0;
  {
    Heap heap{builtin_collectors(), kSerial + kSmall + GetParam()};
    for (int count = 0; count < 20; ++count)
      heap.submit(std::make_unique<Operation>([&](const ObjectAccess&) { ++runs; }));
  }
  EXPECT_EQ(runs, 20);
}

TEST_P(VmOperations, ThatThrowSkipTheEpilogueButEndAndReportTheirPause) {
  auto operation =
      std::make_unique<Operation>([](const ObjectAccess&) { throw std::range_error{"planted"}; });
  EXPECT_THROW(mutator_.execute(*operation), std::range_error);
  EXPECT_EQ(operation->steps.size(), 2U);
  EXPECT_THROW(await(heap_.heap().submit(std::move(operation))), std::range_error);
  EXPECT_EQ(heap_.recorder().pauses.size(), 2U);

  heap_.collect_young();
  EXPECT_EQ(heap_.take_outline(), Outline{"young System.gc()"});
}

TEST_P(VmOperations, GoAheadInsideACriticalSection) {
  const CriticalSection section{mutator_};
  Operation operation;
  EXPECT_TRUE(mutator_.execute(operation));
  EXPECT_EQ(operation.steps.size(), 3U);
}

}  // namespace
}  // namespace gclab::test
