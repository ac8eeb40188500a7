// What a window counts at its edges.
#include <gclab/bench/run/window.hpp>

#include "support/probe.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

class Windows : public ProbeTest {};

TEST_F(Windows, CountOnlyTheirPartOfATlab) {
  heap_.new_blob(64_B);
  bench::Window window{mutator_};
  heap_.new_blob(200_B);
  EXPECT_EQ(window.close().totals.allocated, 200_B);
}

TEST_F(Windows, CountTheObjectsOfAMutatorThatIsGoneAndOfOneThatStillRuns) {
  const auto allocate = [](Mutator& mutator) { mutator.allocate_array<std::byte>(1016); };
  std::atomic<bool> allocated{false};
  bench::Window window{mutator_};
  std::thread{[&] {
    Mutator gone{heap_.heap()};
    allocate(gone);
  }}.join();
  const std::jthread running{[&](const std::stop_token& stop) {
    Mutator other{heap_.heap()};
    allocate(other);
    for (allocated = true; !stop.stop_requested();) other.poll();
  }};
  ASSERT_TRUE(eventually([&] { return allocated.load(); }));

  EXPECT_EQ(window.close().totals.allocated, 2_KiB);
  EXPECT_THAT(heap_.recorder().pauses, testing::IsEmpty());
}

TEST_F(Windows, TakeTheirPartOfAPhaseThatSpansBothEdges) {
  // Seconds that the phase claims for its helpers, so that no real time is asserted.
  std::atomic<double> claimed{1000};
  std::atomic<bool> began{false};
  std::atomic<bool> may_end{false};
  std::future<void> done = probe_->in_background([&](Background& background) {
    background.count_helpers([&] { return claimed.exchange(0); });
    background.run_phase("mark", [&](ConcurrentPhase& /*phase*/) {
      began = true;
      background.stand_aside([&] { eventually([&] { return may_end.load(); }); });
    });
  });
  ASSERT_TRUE(eventually([&] { return began.load(); }));
  bench::Window whole{mutator_, nullptr, {}};
  claimed = 2000;

  bench::Window inner{mutator_, nullptr, {}};
  claimed = 4000;
  const bench::Totals inside = inner.close().totals;

  claimed = 8000;
  may_end = true;
  done.get();
  EXPECT_EQ(inside.phases, 0U);
  EXPECT_NEAR(inside.concurrent_cpu_seconds, 4000, 500);
  EXPECT_NEAR(whole.close().totals.concurrent_cpu_seconds, 14000, 500);
}

TEST(SurvivalTotals, AreUnknownIfOneYoungCollectionDoesNotTell) {
  const auto pause = [](CollectionKind kind, std::optional<Bytes> survived) {
    return PauseEvent{.collections = {{.kind = kind, .survived = survived, .promoted = survived}}};
  };
  bench::Totals totals;
  totals.add(pause(CollectionKind::kYoung, 1_KiB));
  totals.add(pause(CollectionKind::kFull, std::nullopt));
  totals.add(pause(hotspot::kMixed, 2_KiB));
  EXPECT_EQ(totals.survived, 3_KiB);

  totals.add(pause(CollectionKind::kYoung, std::nullopt));
  totals.add(pause(CollectionKind::kYoung, 1_KiB));
  EXPECT_EQ(totals.promoted, std::nullopt);
}

}  // namespace
}  // namespace gclab::test
