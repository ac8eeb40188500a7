// Evacuation beside the mutators: all agree on one whole copy, and healing a slot undoes no store.
#include <gclab/collectors/toolkit/concurrent/copy_race.hpp>

#include "stage.hpp"

namespace gclab::simulation {
namespace {

/// What the threads of both models do for an object. `contents` stands for the payload of each copy.
template <class Derived>
struct Evacuation : StagedModel<Derived, 3> {
  Ref evacuate(unsigned thread, bool has_room) {
    const Header header = published_header(object);
    if (const Ref place = settled_place(object, header)) return place;
    if (!has_room) return race_to_keep(object, header);
    contents.at(thread).write(kContents);
    return publish_copy(object, header, Stage::get().young_object(thread));
  }

  void use(Ref place) {
    for (unsigned thread = 0; thread < contents.size(); ++thread) {
      if (place == Stage::get().young_object(thread)) RL_ASSERT(contents.at(thread).read() == kContents);
    }
  }

  static constexpr int kContents = 7;
  const Ref object = Stage::get().place_holder();
  std::array<Plain, 3> contents;
};

struct CopyRace : Evacuation<CopyRace> {
  void thread(unsigned index) {
    learnt.at(index) = evacuate(index, /*has_room=*/rl::rand(3) != 0);
    use(learnt.at(index));
  }
  void after() { RL_ASSERT(learnt[0] && learnt[0] == learnt[1] && learnt[1] == learnt[2]); }

  std::array<Ref, 3> learnt{};
};

TEST(CopyRaceModel, AllLearnOfOneWholeCopyOrKeepTheObject) { EXPECT_EQ(check_on_stage<CopyRace>(), kHolds); }

TEST(CopyRaceModel, ShowsAHalfMadeCopyWithoutReleaseOrAcquire) {
  for (const Weakening weakening : {Weakening{Flaw::kNoRelease, "copy_race.hpp"},
                                    {Flaw::kNoAcquire, "copy_race.hpp"},
                                    {Flaw::kNoAcquire, "header.hpp"}})
    EXPECT_EQ(check_on_stage<CopyRace>(weakening), kDataRace);
}

TEST(CopyRaceModel, MakesTwoObjectsWithoutAnAtomicSwap) {
  EXPECT_EQ(check_on_stage<CopyRace>({Flaw::kNoAtomicity, "copy_race.hpp"}), kAssertionFails);
}

/// The object's first slot leads to itself. One thread heals that, one may store there, and one loads it by
/// the fast path, which reads no header.
struct SelfHealing : Evacuation<SelfHealing> {
  void before() { store_slot(codec, object, 0, object); }

  void thread(unsigned index) {
    if (index == 0)
      return heal_slot(codec, *first_slot<Narrow>(object), object, evacuate(0, /*has_room=*/true));
    if (index == 1) return use(stage.format.read(object, 0));
    has_stored = rl::rand(2) == 0;
    if (has_stored) store_slot(codec, object, 0, Ref{});
  }
  void after() { RL_ASSERT(stage.format.read(object, 0) == (has_stored ? Ref{} : stage.young_object(0))); }

  const Narrow codec = stage.format.narrow();
  bool has_stored = false;
};

TEST(SelfHealingModel, PublishesTheCopyAndUndoesNoStore) { EXPECT_EQ(check_on_stage<SelfHealing>(), kHolds); }

TEST(SelfHealingModel, ShowsAHalfMadeCopyWithoutReleaseOrAcquire) {
  for (const Weakening weakening :
       {Weakening{Flaw::kNoRelease, "copy_race.hpp"}, {Flaw::kNoAcquire, "codec.hpp"}})
    EXPECT_EQ(check_on_stage<SelfHealing>(weakening), kDataRace);
}

TEST(SelfHealingModel, UndoesAStoreWithoutAnAtomicSwap) {
  EXPECT_EQ(check_on_stage<SelfHealing>({Flaw::kNoAtomicity, "copy_race.hpp"}), kAssertionFails);
}

}  // namespace
}  // namespace gclab::simulation
