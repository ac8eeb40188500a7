// What a collector decides when a mutator asks for memory: stalls, and which objects avoid TLABs.
#include "support/probe.hpp"

namespace gclab::test {
namespace {

class Stalls : public ProbeTest {};
class StallsDeathTest : public ProbeDeathTest {};

TEST_F(Stalls, AStallIsAnEventAndLetsPausesIn) {
  struct Sink final : EventSink {
    void on_stall(const StallEvent& stall) override { all.push_back(stall); }
    std::vector<StallEvent> all;
  } stalls;
  heap_.heap().subscribe(stalls);
  probe_->wait = [this] { std::thread{[this] { Mutator{heap_.heap()}.collect(); }}.join(); };

  EXPECT_EQ(heap_.value_of(heap_.new_node(7)), 7);

  heap_.heap().unsubscribe(stalls);
  ASSERT_EQ(stalls.all.size(), 1U);
  EXPECT_STREQ(stalls.all[0].reason, "pacing");
  EXPECT_LE(stalls.all[0].start_seconds, heap_.last().start_seconds);
  EXPECT_GE(stalls.all[0].start_seconds + stalls.all[0].seconds,
            heap_.last().start_seconds + heap_.last().seconds);
  EXPECT_DOUBLE_EQ(stalls.all[0].paused_seconds, heap_.recorder().pauses.at(0).seconds);
}

TEST_F(Stalls, AMutatorInACriticalSectionIsNotStalled) {
  probe_->wait = [] { ADD_FAILURE() << "it waited"; };
  const CriticalSection section{mutator_};
  EXPECT_EQ(heap_.value_of(heap_.new_node(7)), 7);
  EXPECT_EQ(probe_->refused_stalls, 1U);
}

TEST_F(StallsDeathTest, AStallThatThrowsDoesNotLetItsMutatorGoOnAsIfBlocked) {
  probe_->wait = [] { throw std::range_error{"planted"}; };
  EXPECT_DEATH(heap_.new_node(1), "planted");
}

struct LargeObjects : ProbeTest {
  LargeObjects() : ProbeTest{"", {.walkable = false, .largest_tlab_object = 2_KiB}} {}
};

TEST_F(LargeObjects, NeverGoIntoATlab) {
  for (int round = 0; round < 10; ++round) {
    heap_.new_blob(2_KiB);
    heap_.new_blob(2_KiB + kWord);
  }
  EXPECT_EQ(probe_->objects_outside_tlabs, 10U);
}

}  // namespace
}  // namespace gclab::test
