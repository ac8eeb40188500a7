// The verifier on a heap that cannot be walked.
#include "support/probe.hpp"

namespace gclab::test {
namespace {

class HolesDeathTest : public ProbeDeathTest {
 protected:
  const Local parent_{mutator_, heap_.new_list(2)};
  const Ref child_ = mutator_.load(parent_, kLeft);
};

TEST_F(HolesDeathTest, TheVerifierAsksTheCollectorAboutEachReachableObject) {
  probe_->disowned = child_;
  EXPECT_DEATH(heap_.collect_full(), "slot 0 .* which Collector::holds.. says is free");
}

TEST_F(HolesDeathTest, TheVerifierFindsObjectsThatOverlap) {
  const Local blob{mutator_, heap_.new_blob(64_B)};
  const Ref inside = Ref::at(payload_of(blob.get()));
  set_header(inside, header_of(child_));
  mutator_.store(parent_, kRight, inside);
  EXPECT_DEATH(heap_.collect_full(), "overlaps another");
}

TEST_F(HolesDeathTest, TheVerifierFindsAMoveThatNoLoadBarrierCovers) {
  set_header(child_, Header::forwarding_to(heap_.new_node(1)));
  EXPECT_DEATH(heap_.collect_full(), "left in a collector's state");
}

}  // namespace
}  // namespace gclab::test
