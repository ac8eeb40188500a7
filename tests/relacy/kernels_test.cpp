// The kernels' races: one worker wins each object or zone, no mark is lost, and compaction writes over a
// region only once that has been read.
#include <gclab/collectors/toolkit/compact/region_mover.hpp>
#include <gclab/collectors/toolkit/trace/forwarding.hpp>

#include "stage.hpp"

namespace gclab::simulation {
namespace {

/// Three workers reach one object. Each may have room in its buffer, or find some, or none.
struct Forwarding : StagedModel<Forwarding, 3> {
  void thread(unsigned worker) {
    const Ref copy = stage.young_object(worker);
    const Header header = detail::load_header(object);
    if (rl::rand(2) == 0 && header.is_plain() &&
        detail::swap_header(object, header, Header::forwarding_to(copy), /*alone=*/false)) {
      ++winners;
      learnt.at(worker) = copy;
      return;
    }
    learnt.at(worker) = detail::claim_or_follow(object, /*alone=*/false, [&](Header claimed) {
      ++winners;
      const bool has_room = rl::rand(2) == 0;
      detail::store_header(object, has_room ? Header::forwarding_to(copy) : claimed.with_kept(true));
      return has_room ? copy : object;
    });
  }

  void after() { RL_ASSERT(winners == 1 && learnt[0] && learnt[0] == learnt[1] && learnt[1] == learnt[2]); }

  const Ref object = stage.place_holder();
  std::array<Ref, 3> learnt{};
  int winners = 0;
};

TEST(ForwardingModel, OneWorkerWinsAndAllLearnTheSamePlace) {
  EXPECT_EQ(check_on_stage<Forwarding>(), kHolds);
}

TEST(ForwardingModel, CopiesTwiceWithoutAnAtomicSwap) {
  EXPECT_EQ(check_on_stage<Forwarding>({Flaw::kNoAtomicity, "forwarding.hpp"}), kAssertionFails);
}

/// Two workers mark the same two objects, the second of which reaches into another word of marks, and keep
/// the same zone. Meanwhile a mutator marks a new object in that word, as under CMS.
struct Marks : StagedModel<Marks, 3> {
  void before() {
    for (const Bytes block : {0_B, LiveMap::kBlockSize})
      simulate(const_cast<std::uint64_t&>(stage.live.bits(start + block)));
    simulate(*(zone_table + Bytes{start.bits / Zones::kSize.count}).as<std::uint8_t>());
  }

  void thread(unsigned index) {
    if (index == 0) return stage.live.set(Span::of(start + kSize * 2, kSize), true);
    for (const std::size_t number : {index - 1, 2 - index})
      wins += stage.live.try_mark(Ref::at(start + kSize * number), {}, kSize, /*alone=*/false) ? 1 : 0;
    wins += Zones{zone_table}.try_add(start, Zones::kKept) ? 1 : 0;
  }

  void after() {
    RL_ASSERT(wins == 3);
    RL_ASSERT(stage.live.skip_live(Span::of(start, LiveMap::kBlockSize * 2)) == start + kSize * 3);
  }

  static constexpr Bytes kSize = kWord * 40;
  const Address start = stage.other_old.space.bottom();
  std::uint8_t zone = 0;
  const Address zone_table = Address::of(&zone) - Bytes{start.bits / Zones::kSize.count};
  int wins = 0;
};

TEST(MarkingModel, OneWorkerWinsEachObjectOrZoneAndNoMarkIsLost) {
  EXPECT_EQ(check_on_stage<Marks>(), kHolds);
}

TEST(MarkingModel, FailsWithoutAtomicChanges) {
  for (const char* file : {"live_map.hpp", "zones.hpp"})
    EXPECT_EQ(check_on_stage<Marks>({Flaw::kNoAtomicity, file}), kAssertionFails) << file;
}

/// Two workers move three regions, whose one object each lands in the first.
struct Sliding : StagedModel<Sliding, 2> {
  static constexpr std::size_t kRegions = 3;
  static constexpr Header kObject = Header::filler(kWord);
  static inline Sliding* model = nullptr;  ///< A Squeeze captures nothing.

  void before() {
    model = this;
    for (std::size_t index = 0; index < kRegions; ++index) {
      regions.at(index) = space.bottom() + LiveMap::kRegionSize * index;
      stage.plan.region(regions.at(index)) = {.live = kObject.size()};
    }
    stage.plan.lay_out(regions, std::array{&space}, 0, Overflow::kNextSpace);
    for (const Address region : regions) simulate(stage.plan.region(region).unread, true);
  }

  static void squeeze(const std::uint64_t* /*bits*/, Span from, Address to) {
    if (from.start == model->regions.front()) {
      for (const Plain& word : model->first_region) RL_ASSERT(word.read() == 0);
    }
    set_header(Ref::at(to), kObject);
  }

  void thread(unsigned /*worker*/) {
    const detail::RegionMover mover{
        stage.format.narrow(), stage.plan, {stage.regions.starts(), {}}, {}, squeeze};
    for (std::size_t index = 0; (index = next.fetch_add(1, std::memory_order_relaxed)) < kRegions;) {
      std::uint64_t buffer = 0;
      mover.move(regions.at(index), Address::of(&buffer));
      first_region.at(index).write(1);
    }
  }

  Space space{stage.other_old.space.range()};
  std::array<Address, kRegions> regions{};
  std::array<Plain, kRegions> first_region;
  std::atomic<std::size_t> next{0};
};

TEST(CompactionModel, WritesOverARegionOnlyOnceItHasBeenRead) {
  EXPECT_EQ(check_on_stage<Sliding>(), kHolds);
}

TEST(CompactionModel, RacesOnTheRegionWithoutReleaseOrAcquire) {
  for (const Flaw flaw : {Flaw::kNoRelease, Flaw::kNoAcquire})
    EXPECT_EQ(check_on_stage<Sliding>({flaw, "region_mover.hpp"}), kDataRace);
}

}  // namespace
}  // namespace gclab::simulation
