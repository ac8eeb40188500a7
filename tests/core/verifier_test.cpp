// Faults planted in a heap, which the verifier must name before the process aborts.
#include <array>
#include <cstdio>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

// One thread, so that a death test may fork; wide references, so that a slot can be written by hand.
const std::string kPlain = kSerial + kSmall + "-XX:-UseCompressedOops ";

class VerifierDeathTest : public testing::Test {
 protected:
  Ref stale_reference() {
    const Ref stale = heap_.new_node(1);
    heap_.collect_young();
    return stale;
  }

  TestHeap heap_{kPlain};
  Mutator& mutator_ = heap_.mutator();
};

void store_without_barrier(TestHeap& heap, const Local& parent) {
  heap.collect_full();
  const Ref child = heap.new_node(2);
  ReferenceFormat{}.write(parent.get(), kRight, child);
}

TEST_F(VerifierDeathTest, NamesADanglingRoot) {
  const Local root{mutator_, stale_reference()};
  EXPECT_DEATH(heap_.collect_young(),
               "before a young collection .pause 1.: the root at .* where no object starts");
}

TEST_F(VerifierDeathTest, CountsPausesFromZero) {
  set_header(heap_.new_node(1), Header{});
  EXPECT_DEATH(heap_.collect_young(), "before a young collection .pause 0.: ");
}

TEST_F(VerifierDeathTest, NamesADanglingSlot) {
  const Local parent{mutator_, heap_.new_node(1)};
  mutator_.store(parent, kRight, stale_reference());
  EXPECT_DEATH(heap_.collect_full(),
               "before a full collection.*slot 1 of the object at .* where no object starts");
}

TEST_F(VerifierDeathTest, NamesAReferenceIntoTheMiddleOfAnObject) {
  const Local parent{mutator_, heap_.new_node(1)};
  mutator_.store(parent, kLeft, Ref::at(payload_of(parent.get())));
  EXPECT_DEATH(heap_.collect_young(), "slot 0 .* where no object starts");
}

TEST_F(VerifierDeathTest, NamesAMissingCard) {
  const Local parent{mutator_, heap_.new_node(1)};
  store_without_barrier(heap_, parent);
  EXPECT_DEATH(heap_.collect_young(), "slot 1 .* but its card is clean");
}

TEST_F(VerifierDeathTest, NamesAnOverwrittenHeader) {
  const Ref node = heap_.new_node(1);
  set_header(node, header_of(node).with_kept(true));
  EXPECT_DEATH(heap_.collect_young(), "is left in a collector's state");
  set_header(node, Header{});
  EXPECT_DEATH(heap_.collect_young(), "has an impossible size");
}

TEST_F(VerifierDeathTest, NoticesDataOrALinkThatChangesInACollection) {
  std::array roots{heap_.new_list(2)};
  std::function<void()> tamper;
  int listings = 0;
  // The verifier lists the roots first, and the collector second.
  const RootSource source{heap_.heap(), [&](RootSource::Visitor visit) {
                            if (++listings == 2) tamper();
                            visit(roots);
                          }};
  tamper = [&] { ++Mutator::data(roots[0], heap_.node_type()); };
  EXPECT_DEATH(heap_.collect_young(), "after a young collection.* have changed");
  tamper = [&] { mutator_.store(roots[0], kRight, roots[0]); };
  EXPECT_DEATH(heap_.collect_full(), "after a full collection.* have changed");
}

TEST_F(VerifierDeathTest, TellsTheSinksFirst) {
  struct Sink final : EventSink {
    void on_verification_failure(std::string_view /*message*/) override {
      std::fputs("the sink heard", stderr);
    }
  } sink;
  const Local root{mutator_, stale_reference()};
  heap_.heap().subscribe(sink);
  EXPECT_DEATH(heap_.collect_young(), "the sink heard");
  heap_.heap().unsubscribe(sink);
}

TEST(EventSinkDeathTest, ThatThrowsEndsTheProcessRatherThanBreakTheHeap) {
  struct Sink final : EventSink {
    void on_pause(const PauseEvent& /*pause*/) override { throw std::range_error{"planted"}; }
  } sink;
  TestHeap heap{kPlain};
  heap.heap().subscribe(sink);
  EXPECT_DEATH(heap.make_garbage(7_MiB), "planted");
}

TEST(VerifierFlagsDeathTest, ChooseWhenItLooks) {
  const auto lose_a_child = [](const std::string& flags) {
    TestHeap heap{kPlain + flags};
    const Local parent{heap.mutator(), heap.new_node(1)};
    store_without_barrier(heap, parent);
    heap.collect_young();
  };
  EXPECT_DEATH(lose_a_child("-XX:-VerifyAfterGC"), "failed before a young");
  EXPECT_DEATH(lose_a_child("-XX:-VerifyBeforeGC"), "failed after a young");
  lose_a_child("-XX:-VerifyBeforeGC -XX:-VerifyAfterGC");
}

}  // namespace
}  // namespace gclab::test
