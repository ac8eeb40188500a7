// See support/chains.hpp.
#include "support/chains.hpp"
#include "support/cms_heap.hpp"

namespace gclab::test {
namespace {

void rewire(const std::string& flags, const cms::Hooks& hooks, std::ptrdiff_t cycles) {
  CmsHeap heap{kCycleAfterEachPause +
                   "-XX:-VerifyBeforeGC -XX:-VerifyAfterGC -XX:TLABSize=2k -XX:-ResizeTLAB "
                   "-XX:PretenureSizeThreshold=2k -XX:OldPLABSize=64 " +
                   flags,
               hooks};
  rewire_chains(heap, cycles, 2048);
}

cms::Hooks in_short_steps(cms::Hooks hooks = {}) {
  hooks.between_steps = yield_as_marking_begins<cms::Stage>();
  return hooks;
}

TEST(Stress, NoReachableObjectIsLeftUnmarkedInManyCycles) { rewire("", in_short_steps(), many_cycles()); }

TEST(Stress, NorWithSeveralMarkersThatYieldOnlyToPauses) {
  rewire("-XX:ConcGCThreads=3 -XX:MaxTenuringThreshold=1 -XX:-UseCompressedOops", {}, many_cycles());
}

TEST(StressDeathTest, FailsWithoutTheBarrier) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(rewire("", in_short_steps({.barrier = false}), 1000),
               "heap verification failed during a remark");
}

TEST(StressDeathTest, FailsWithoutTheModUnionTable) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(rewire("", in_short_steps({.mod_union = false}), 1000),
               "heap verification failed during a remark");
}

}  // namespace
}  // namespace gclab::test
