// See support/chains.hpp. Mixed collections follow the cycles, so the remembered sets are tried too.
#include "support/chains.hpp"
#include "support/g1_heap.hpp"

namespace gclab::test {
namespace {

void rewire(const std::string& flags, const g1::Hooks& hooks, std::ptrdiff_t cycles = 1000) {
  G1Heap heap{
      "-XX:InitiatingHeapOccupancyPercent=0 -XX:G1HeapWastePercent=0 -XX:-VerifyBeforeGC "
      "-XX:-VerifyAfterGC -XX:TLABSize=2k -XX:-ResizeTLAB " +
          flags,
      hooks};
  // Old garbage that nearly fills the open region, so that the chains soon lie in a candidate.
  const Local ballast{heap.mutator(), heap.new_blobs_of(32_KiB, 29)};
  for (int age = 0; age < 2; ++age) heap.collect_young();
  heap.thin(ballast, 29);
  rewire_chains(heap, cycles, 512);
  EXPECT_GT(heap.journal().count("mixed"), 0);
}

g1::Hooks in_short_steps(g1::Hooks hooks = {}) {
  hooks.between_steps = yield_as_marking_begins<g1::Stage>();
  return hooks;
}

TEST(G1Stress, NoReachableObjectIsLeftUnmarkedInManyCycles) { rewire("", in_short_steps(), many_cycles()); }

TEST(G1Stress, NorWithSeveralMarkersThatYieldOnlyToPauses) {
  rewire("-XX:ConcGCThreads=2 -XX:MaxTenuringThreshold=1 -XX:-UseCompressedOops", {}, many_cycles());
}

TEST(G1StressDeathTest, FailsWithoutThePreBarrier) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(rewire("", in_short_steps({.pre_barrier = false})),
               "during a remark .* reachable but not marked");
}

TEST(G1StressDeathTest, FailsWithoutThePostBarrier) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(rewire("-XX:+VerifyBeforeGC", in_short_steps({.post_barrier = false})),
               "but is not remembered");
}

}  // namespace
}  // namespace gclab::test
