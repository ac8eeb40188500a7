// The invariant of leases: until a stretch is shared, only its holder changes what is claimed in it.
#include <gclab/workers/detail/leases.hpp>

#include "model.hpp"

namespace gclab::simulation {
namespace {

/// Workers come and go, and each tries to claim every object of two stretches, as a kernel does.
struct LeasedClaims : Model<LeasedClaims, 3> {
  static constexpr std::size_t kObjects = 4;

  void before() {
    for (detail::Leases::Entry& entry : table) simulate(entry);
  }

  void thread(unsigned worker) {
    detail::Leases leases;
    leases.set_up(Address::of(table.data()), beats, worker);
    for (std::size_t step = 0; step < kObjects; ++step) {
      leases.arrive(1);
      claim(leases, (step + worker) % kObjects);
      if (rl::rand(3) == 0) leases.beat();
      if (rl::rand(4) == 0) leases.leave();
    }
    leases.leave();
  }

  void claim(detail::Leases& leases, std::size_t object) {
    std::atomic<int>& header = headers.at(object);
    int seen = header.load(std::memory_order_relaxed);
    if (seen != 0) return;
    if (leases.holds(Address{} + detail::Leases::kStretch * (object % table.size()))) {
      header.store(1, std::memory_order_relaxed);
      ++wins;
    } else if (header.compare_exchange_strong(seen, 1, std::memory_order_relaxed)) {
      ++wins;
    }
  }

  void after() const { RL_ASSERT(wins == kObjects); }

  std::array<detail::Leases::Entry, 2> table{};
  std::array<detail::Leases::Beat, 3> beats;
  std::array<std::atomic<int>, kObjects> headers;
  std::size_t wins = 0;
};

TEST(LeasesModel, OneWorkerWinsEachObject) { EXPECT_EQ(check<LeasedClaims>(), kHolds); }

TEST(LeasesModel, LetsTwoWinWithoutAcquire) {
  EXPECT_EQ(check<LeasedClaims>({Flaw::kNoAcquire, "leases.hpp"}), kAssertionFails);
}

TEST(LeasesModel, LetsTwoWinWithoutAnAtomicSwap) {
  EXPECT_NE(check<LeasedClaims>({Flaw::kNoAtomicity, "leases.hpp"}), kHolds);
}

}  // namespace
}  // namespace gclab::simulation
