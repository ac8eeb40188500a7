// What a collector's background thread may do: handshakes, phases and pauses.
#include "support/probe.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

struct ConcurrentHooks : ProbeTest {
  ConcurrentHooks() : ProbeTest{"", {.filters_loads = true, .walkable = false}} {}
};
class ConcurrentHooksDeathTest : public ProbeDeathTest {};

TEST_F(ConcurrentHooks, AHandshakeRunsOnAMutatorThatPollsAndForOneThatIsBlocked) {
  install({.stores = {{kEverywhere}}});
  std::atomic<bool> attached{false};
  std::atomic<bool> ended{false};
  std::thread poller{[&] {
    Mutator mutator{heap_.heap()};
    const Local node{mutator, heap_.new_node(mutator, 1)};
    mutator.store(node, kLeft, node);
    for (attached = true; !ended;) mutator.poll();
  }};
  ASSERT_TRUE(eventually([&] { return attached.load(); }));

  std::mutex mutex;
  std::map<std::size_t, std::thread::id> thread_by_locals;
  std::thread::id background_thread;
  std::size_t flushed = 0;
  const std::size_t pauses = heap_.recorder().pauses.size();
  const BlockingRegion waiting{mutator_};
  probe_
      ->in_background([&](Background& background) {
        background_thread = std::this_thread::get_id();
        background.handshake([&](MutatorPart& /*part*/, const RootSet& roots) {
          const std::scoped_lock lock{mutex};
          thread_by_locals[roots.task_count()] = std::this_thread::get_id();
        });
        flushed = probe_->stores.size();
      })
      .get();

  EXPECT_EQ(thread_by_locals,
            (std::map<std::size_t, std::thread::id>{{0, background_thread}, {1, poller.get_id()}}));
  EXPECT_EQ(flushed, 1U);
  EXPECT_EQ(heap_.recorder().pauses.size(), pauses);
  ended = true;
  poller.join();
}

TEST_F(ConcurrentHooks, AMutatorGoesOnAfterItsHandshakeThoughAnotherHasNotAnswered) {
  std::atomic<bool> attached{false};
  std::atomic<bool> answered{false};
  std::atomic<bool> went_on{false};
  std::thread other{[&] {
    Mutator mutator{heap_.heap()};
    for (attached = true; !answered;) mutator.poll();
    went_on = true;
  }};
  ASSERT_TRUE(eventually([&] { return attached.load(); }));
  std::future<void> done = probe_->in_background([&](Background& background) {
    background.handshake([&](MutatorPart& /*part*/, const RootSet& /*roots*/) { answered = true; });
  });

  EXPECT_TRUE(eventually([&] { return went_on.load(); }));  // This mutator is the first, and does not poll.

  const BlockingRegion waiting{mutator_};
  done.get();
  other.join();
}

TEST_F(ConcurrentHooks, TheShortestBlockingRegionAnswersAHandshake) {
  std::atomic<bool> attached{false};
  std::atomic<int> answers{0};
  std::thread other{[&] {
    Mutator mutator{heap_.heap()};
    for (attached = true; answers == 0;) mutator.poll();
  }};
  ASSERT_TRUE(eventually([&] { return attached.load(); }));
  std::future<void> done = probe_->in_background([&](Background& background) {
    background.handshake([&](MutatorPart& /*part*/, const RootSet& /*roots*/) { ++answers; });
  });
  EXPECT_TRUE(eventually([&] { return answers == 1; }));  // This mutator was asked before the other.

  { const BlockingRegion brief{mutator_}; }

  EXPECT_EQ(answers, 2);
  const BlockingRegion waiting{mutator_};
  done.get();
  other.join();
}

TEST_F(ConcurrentHooks, UsageIsNotAskedForWhenACycleEndsAmongRunningMutators) {
  const unsigned before = probe_->usages;
  const auto sweep = [](Background& background) {
    background.run_phase("sweep", [](ConcurrentPhase& phase) { phase.completes_cycle = true; });
  };
  probe_->in_background(sweep).get();
  EXPECT_EQ(probe_->usages, before);
}

TEST_F(ConcurrentHooks, AHandshakeChangesTheBarrierWithoutAPause) {
  const Local node{mutator_, heap_.new_node(1)};
  const auto shake_hands = [](Background& background) {
    background.handshake([](MutatorPart&, const RootSet&) {});
  };
  probe_->substitute = heap_.new_node(2);
  mutator_.store(node, kLeft, node);
  probe_->next_barrier = {.loads = {kEverywhere}};
  EXPECT_EQ(heap_.value_of(mutator_.load(node, kLeft)), 1);

  const std::future<void> done = probe_->in_background(shake_hands);
  while (done.wait_for(std::chrono::microseconds{100}) != std::future_status::ready) mutator_.poll();

  EXPECT_EQ(heap_.value_of(mutator_.load(node, kLeft)), 2);
  EXPECT_TRUE(heap_.recorder().pauses.empty());
}

TEST_F(ConcurrentHooks, ABackgroundPauseThatOpensNoScopeIsStillACollection) {
  const auto pause = [](Background& background) {
    background.pause(
        CollectionKind{"flip"}, Cause{"Timer"}, [] { return true; }, [](Pause&) {});
  };
  {
    const BlockingRegion waiting{mutator_};
    probe_->in_background(pause).get();
  }
  EXPECT_THAT(heap_.take_outline(), ElementsAre("flip Timer"));
}

TEST_F(ConcurrentHooksDeathTest, PhasesDoNotNest) {
  const auto nest = [](Background& background) {
    background.run_phase("outer", [&](ConcurrentPhase&) { background.run_phase("inner", [](auto&) {}); });
  };
  EXPECT_DEATH(probe_->in_background(nest).get(), "inside another phase");
}

}  // namespace
}  // namespace gclab::test
