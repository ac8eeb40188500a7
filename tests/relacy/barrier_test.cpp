// What a concurrent collector learns of a store: the new reference, unless the card stays marked; under
// snapshot marking the old one, unless the marker read it; and an object only once it is initialised.
// And under field logging, each slot once.
#include "stage.hpp"

namespace gclab::simulation {
namespace {

/// CMS: mutators store into slots of their own on one card, while the precleaner takes it twice.
template <unsigned kMutators>
struct Precleaning : StagedModel<Precleaning<kMutators>, kMutators + 1> {
  void thread(unsigned index) {
    if (index < kMutators) {
      const ObjectAccess mutator{stage.format, stage.barrier()};
      for (const std::size_t number : {0, 1}) mutator.store(holder, index, stage.young_object(number));
      return;
    }
    for (int pass = 0; pass < 2; ++pass) {
      std::vector<Address> taken;
      stage.mod_union.take(stage.regions.cards(), Span::of(holder.address(), cms::ModUnion::kGrain), taken);
      for (unsigned slot = 0; slot < kMutators && !taken.empty(); ++slot)
        seen.at(slot) = stage.format.read(holder, slot);
    }
  }

  void after() {
    const bool is_due = *stage.regions.cards().card_of(holder.address()) == Card::kDirty;
    for (const Ref target : seen) RL_ASSERT(is_due || target == stage.young_object(1));
  }

  Stage& stage = Stage::get();
  const Ref holder = stage.place_holder();
  std::array<Ref, kMutators> seen{};
};

TEST(PrecleaningModel, SeesAStoreOrLeavesItsCardDirty) {
  EXPECT_EQ(check_on_stage<Precleaning<1>>(), kHolds);
}

TEST(PrecleaningModel, LosesAStoreWithoutReleaseOrAcquire) {
  for (const Weakening weakening :
       {Weakening{Flaw::kNoRelease, "fast_paths.h"}, {Flaw::kNoAcquire, "mod_union.hpp"}})
    EXPECT_EQ(check_on_stage<Precleaning<1>>(weakening), kAssertionFails);
}

// As docs/internals/concurrency.md says: in C++, the later of two marks does not publish the earlier store.
TEST(PrecleaningModel, NeedsMoreThanTheLanguageGivesWhenTwoMutatorsShareACard) {
  EXPECT_EQ(check_on_stage<Precleaning<2>>({}, /*expects_failure=*/true), kAssertionFails);
}

/// G1: a mutator stores references to a candidate and to a young object, while the card is refined twice.
struct Refinement : StagedModel<Refinement, 2> {
  void before() {
    stage.regions.zones().change(stage.other_old.zones(), Zones::kRemembered);
    stage.remembered_sets.rebuild(stage.old, stage.old.space.used_span());
  }

  void thread(unsigned index) {
    if (index == 0) {
      const ObjectAccess mutator{stage.format, stage.barrier()};
      for (std::size_t slot = 0; slot < stored; ++slot) mutator.store(holder, slot, targets.at(slot));
      return;
    }
    for (int pass = 0; pass < 2; ++pass) stage.remembered_sets.refine(stage.old, stage.old.space.used_span());
  }

  void after() {
    for (std::size_t slot = 0; slot < stored; ++slot)
      RL_ASSERT(stage.remembered_sets.holds(payload_of(holder), targets.at(slot)));
  }

  const Ref holder = stage.place_holder();
  const std::array<Ref, 2> targets{Ref::at(stage.other_old.space.bottom()), stage.young_object()};
  const std::size_t stored = 1 + rl::rand(2);
};

TEST(RefinementModel, LeavesEachStoreOnACardOrInARememberedSet) {
  EXPECT_EQ(check_on_stage<Refinement>(), kHolds);
}

TEST(RefinementModel, ForgetsAStoreWithoutReleaseOrAcquire) {
  for (const Weakening weakening :
       {Weakening{Flaw::kNoRelease, "fast_paths.h"}, {Flaw::kNoAcquire, "remembered_sets.cpp"}})
    EXPECT_EQ(check_on_stage<Refinement>(weakening), kAssertionFails);
}

/// G1: two mutators overwrite one slot of the snapshot, which the marker reads once.
template <bool kLogs>
struct Snapshot : StagedModel<Snapshot<kLogs>, 3> {
  void before() {
    stage.regions.zones().change(stage.other_old.zones(), Zones::kInSnapshot);
    stage.format.write(holder, 0, original);
  }

  void thread(unsigned index) {
    if (index == 0) {
      found = stage.format.read(holder, 0) == original;
      return take_log();
    }
    Barrier barrier = stage.barrier();
    barrier.snapshot_log = kLogs ? &log : nullptr;
    ObjectAccess{stage.format, barrier}.store(holder, 0, stage.young_object(index));
  }

  void take_log() {
    for (const SnapshotLog::Buffer& buffer : log.take_all()) found |= buffer.front() == original;
  }

  void after() {
    take_log();
    RL_ASSERT(found);
  }

  Stage& stage = Stage::get();
  const Ref holder = stage.place_holder();
  const Ref original = Ref::at(stage.other_old.space.bottom());
  SnapshotLog log{[](Ref) { return false; }};
  bool found = false;
};

TEST(SnapshotModel, TheMarkerOrTheLogFindsWhatWasOverwritten) {
  EXPECT_EQ(check_on_stage<Snapshot<true>>(), kHolds);
}

TEST(SnapshotModel, LosesItWithoutTheLog) {
  EXPECT_EQ(check_on_stage<Snapshot<false>>({}, /*expects_failure=*/true), kAssertionFails);
}

/// LXR: two mutators store into the slots of an old object, whose bits share a byte.
struct FieldLogging : StagedModel<FieldLogging, 2> {
  struct Part final : MutatorPart {
    explicit Part(SlotLog& log) : writer{log} {}
    void before_store(Ref /*object*/, Address slot, Ref old_value, Ref /*new_value*/) override {
      writer.note(slot, old_value);
    }
    void flush() override { writer.flush(); }

    SlotLog::Writer writer;
  };

  void before() {
    stage.lines.set(holder.address(), Line::kOld);
    const Filter bits = barrier.stores.holders;
    simulate(*(bits.table + Bytes{holder.address().bits >> bits.log_grain >> 3}).as<std::uint8_t>());
    for (const std::size_t slot : {0, 1}) stage.format.write(holder, slot, original);
  }

  void thread(unsigned index) {
    const ObjectAccess mutator{stage.format, barrier, std::make_unique<Part>(log)};
    mutator.store(holder, 0, stage.young_object(index));
    const Ref seen = mutator.load(holder, 1);
    index == 0 ? mutator.store(holder, 1, Ref{})
               : void(mutator.compare_and_swap(holder, 1, seen, stage.young_object()));
  }

  void after() {
    std::array<int, 2> entries{};
    for (const SlotLog::Packet& packet : log.take_all()) {
      for (const auto& [slot, old_value] : packet) {
        ++entries.at((slot - payload_of(holder)) / stage.format.slot_size());
        RL_ASSERT(old_value == original);
      }
    }
    RL_ASSERT(entries[0] == 1 && entries[1] == 1);
  }

  const Ref holder = stage.place_holder();
  const Ref original = Ref::at(stage.other_old.space.bottom());
  SlotLog log{stage.logged};
  const Barrier barrier{.stores = log.filter(stage.lines, /*only_young=*/false)};
};

TEST(FieldLoggingModel, LogsEachSlotOnceWithTheValueThatItHadInThePause) {
  EXPECT_EQ(check_on_stage<FieldLogging>(), kHolds);
}

TEST(FieldLoggingModel, LogsASlotTwiceIfItsBitIsNotSetAtomically) {
  EXPECT_EQ(check_on_stage<FieldLogging>({Flaw::kNoAtomicity, "side_bits.hpp"}), kAssertionFails);
}

/// A mutator turns filler into an object and stores a new one in it, while another thread walks its card.
struct Publication : StagedModel<Publication, 2> {
  void thread(unsigned index) {
    if (index == 0) {
      zeroed_slots.write(1);
      publish_header(holder, Stage::kPair);
      contents.write(1);
      stage.format.write(holder, 0, stage.young_object());
      return;
    }
    CardWalk{stage.old.space.used_span(), stage.regions.starts()}.visit(holder.address(),
                                                                        [&](Ref, Header header) {
                                                                          if (header.kind() == Kind::kFiller)
                                                                            return;
                                                                          RL_ASSERT(zeroed_slots.read() == 1);
                                                                          if (stage.format.read(holder, 0))
                                                                            RL_ASSERT(contents.read() == 1);
                                                                        });
  }

  const Ref holder = stage.place_holder(Header::filler(Stage::kPair.size()));
  Plain zeroed_slots;
  Plain contents;
};

TEST(PublicationModel, AnObjectThatIsFoundIsFoundInitialised) {
  EXPECT_EQ(check_on_stage<Publication>(), kHolds);
}

TEST(PublicationModel, RacesIfAHeaderOrASlotLacksReleaseOrAcquire) {
  for (const char* file : {"header.hpp", "codec.hpp"}) {
    for (const Flaw flaw : {Flaw::kNoRelease, Flaw::kNoAcquire})
      EXPECT_EQ(check_on_stage<Publication>({flaw, file}), kDataRace) << file;
  }
}

}  // namespace
}  // namespace gclab::simulation
