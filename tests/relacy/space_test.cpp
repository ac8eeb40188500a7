// The invariant of a space, and of G1's filler of regions: no two threads own a word at once, and whoever
// gets one finds it committed, its region set up, and its last owner done with it.
#include <gclab/collectors/hotspot/g1/region_filler.hpp>

#include "stage.hpp"

namespace gclab::simulation {
namespace {

constexpr Address kBottom{4096};

/// Two threads claim and give back, while a third grows the space.
struct GrowingSpace : Model<GrowingSpace, 3> {
  void thread(unsigned index) {
    if (index == 0) {
      for (Plain& word : std::span{words}.subspan(kAtFirst)) word.write(0);
      return space.set_end(kBottom + kWord * words.size());
    }
    for (int round = 0; round < 2; ++round) {
      const Span room = space.claim(kWord, kWord * 2);
      for (Address at = room.start; at < room.end; at += kWord) words.at((at - kBottom) / kWord).increment();
      if (room.size() > kWord) space.retract({room.start + kWord, room.end});
    }
  }

  static constexpr std::size_t kAtFirst = 3;
  Space space{Span::of(kBottom, kWord* kAtFirst)};
  std::array<Plain, 6> words;
};

TEST(SpaceModel, GivesEachWordToOneThreadAtATime) { EXPECT_EQ(check<GrowingSpace>(), kHolds); }

TEST(SpaceModel, RacesOnItsWordsWithAnyOrderWeakened) {
  for (const Flaw flaw : {Flaw::kNoAcquire, Flaw::kNoRelease, Flaw::kNoAtomicity})
    EXPECT_EQ(check<GrowingSpace>({flaw, "space.hpp"}), kDataRace);
}

/// Three threads want more words than three small regions have.
struct FilledRegions : StagedModel<FilledRegions, 3> {
  static constexpr std::size_t kWordsEach = 2;

  void before() {
    for (std::size_t index = 0; index < regions.size(); ++index)
      regions[index].space.reset(Span::of(kBottom + kWord * kWordsEach * index, kWord * kWordsEach));
  }

  g1::Region* take() {
    const auto index = static_cast<std::size_t>(taken.read());
    if (index == regions.size()) return nullptr;
    taken.increment();
    roles.at(index).write(1);
    return &regions.at(index);
  }

  void thread(unsigned /*index*/) {
    for (int round = 0; round < 3; ++round) {
      const Span room = filler.claim(kWord, kWord);
      if (room.empty()) return;
      const std::size_t word = (room.start - kBottom) / kWord;
      RL_ASSERT(roles.at(word / kWordsEach).read() == 1);
      words.at(word).increment();
    }
  }

  void after() {
    for (const Plain& word : words) RL_ASSERT(word.read() <= 1);
    RL_ASSERT(taken.read() == 3);
  }

  std::array<g1::Region, 3> regions;
  std::array<Plain, 3> roles;
  std::array<Plain, 3 * kWordsEach> words;
  Plain taken;
  g1::RegionFiller filler{stage.regions, [this] { return take(); }};
};

TEST(RegionFillerModel, HandsOutEachWordOnceFromRegionsThatAreSetUp) {
  EXPECT_EQ(check_on_stage<FilledRegions>(), kHolds);
}

// A region's first claim is made before it is published, and that releases too. So both must be weakened.
TEST(RegionFillerModel, RacesOnARegionsRoleWithoutRelease) {
  EXPECT_EQ(check_on_stage<FilledRegions>({Flaw::kNoRelease, ".hpp"}), kDataRace);
}

}  // namespace
}  // namespace gclab::simulation
