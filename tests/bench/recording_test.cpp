// From what an agent observes to a replay, with simulated programs, whose true history is known.
#include <random>

#include <gmock/gmock.h>

#include <gclab/bench/recording/playback/player.hpp>
#include <gclab/core/mutator/vm_operation.hpp>
#include <gclab/core/runtime/runtime.hpp>

#include "support/simulated_program.hpp"

namespace gclab::bench::recording {
namespace {

using Object = SimulatedProgram::Object;
using testing::HasSubstr;
using testing::ThrowsMessage;

enum Shapes : std::uint32_t {
  kNode,
  kTable,
  kBytes,
  kFinalized,
  kSoft,
  kWeak,
  kFinal,
  kPhantom,
  kShapeCount
};
const std::vector<Layout> kLayouts{{.references = 3, .data = 8},
                                   {.form = Form::kReferenceArray},
                                   {.form = Form::kDataArray, .data = 1},
                                   {.form = Form::kFinalizable, .references = 1},
                                   {.strength = Strength::kSoft, .references = 2},
                                   {.strength = Strength::kWeak, .references = 2},
                                   {.strength = Strength::kFinal, .references = 2},
                                   {.strength = Strength::kPhantom, .references = 2}};
constexpr std::size_t kNodeBytes = 32;

/// Moves, shares and drops parts of a graph at random. It makes the shapes below `shapes`.
void scramble(SimulatedProgram& program, unsigned seed, std::uint32_t shapes) {
  std::mt19937 random{seed};
  const auto below = [&](std::size_t end) { return static_cast<std::uint32_t>(random() % end); };
  program.roots.resize(24);
  program.hidden_roots.resize(4);
  program.roots[0] = program.allocate(kTable, 300);
  const auto any_root = [&]() -> Object*& {
    return below(8) == 0 ? program.hidden_roots[below(4)] : program.roots[1 + below(23)];
  };
  const auto any_object = [&] {
    Object* object = below(2) == 0 ? program.roots[0] : any_root();
    while (object != nullptr && !object->slots.empty() && below(6) != 0) {
      Object* const next = object->slots[below(object->slots.size())];
      if (next == nullptr || object->layout.strength == Strength::kPhantom) break;
      object = next;
    }
    return object;
  };
  for (int step = 0; step < 20000; ++step) {
    Object* value = below(10) == 0 ? nullptr : any_object();
    if (below(3) != 0) {
      const std::uint32_t shape = below(2) == 0 ? kNode : below(shapes);
      Object* const made =
          program.allocate(shape, shape == kTable || shape == kBytes ? below(90) : 0, below(3));
      if (!made->slots.empty()) made->slots[0] = value;
      value = made;
    }
    if (Object* const holder = any_object(); below(8) != 0 && holder != nullptr && !holder->slots.empty()) {
      holder->slots[below(holder->slots.size())] = value;
    } else {
      any_root() = value;
    }
    program.clears_soft_references = below(20) == 0;
    program.poll();
  }
}

ReplayResult replay(const Recording& recording, const std::string& flags,
                    const WorkloadSettings& settings = {}) {
  Heap heap{builtin_collectors(), flags};
  return run_replay(heap, recording, settings, {});
}

TEST(Recording, AReplayEndsWithTheProgramsObjectsAndNoOthers) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    SimulatedProgram program{kLayouts, 4_KiB * seed * seed};
    scramble(program, seed, /*shapes=*/kFinalized);
    const Recording recording = program.finish();
    Heap heap{builtin_collectors(), "-XX:+UseSerialGC -Xmx8m -Xmn256k"};
    Mutator mutator{heap};
    Player player{heap, recording};

    Window window{mutator};
    player.play(mutator);
    mutator.collect(Collection::kFull);
    const Totals totals = window.close().totals;

    EXPECT_NO_THROW(player.check_graph(mutator));
    EXPECT_EQ(totals.live_objects, program.live_objects()) << "seed " << seed;
    EXPECT_EQ(totals.allocated, recording.summary().allocated);
  }
}

TEST(Recording, TheChecksumIsTheSameWhateverACollectorClears) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    SimulatedProgram program{kLayouts, 4_KiB * seed};
    scramble(program, seed, kShapeCount);
    const Recording recording = program.finish();
    const std::optional<std::uint64_t> expected =
        replay(recording, "-XX:+UseSerialGC -Xms32m -Xmx32m").run.checksum;

    ASSERT_TRUE(expected);
    for (const std::string collector : {"-XX:+UseSerialGC", "-XX:+UseParallelGC -XX:-UseCompressedOops"}) {
      const std::string eager =
          " -Xmx8m -Xmn256k -XX:SoftRefLRUPolicyMSPerMB=0 -XX:+FullGCALot "
          "-XX:FullGCALotInterval=500 -XX:+VerifyAfterGC";
      EXPECT_EQ(replay(recording, collector + eager).run.checksum, expected) << "seed " << seed;
    }
  }
}

const std::string kForgetful = "-XX:+UseSerialGC -Xms8m -Xmx8m -Xmn1m -XX:SoftRefLRUPolicyMSPerMB=0";

/// An object that a soft reference alone holds, while the heap comes so near to running out that it is
/// cleared.
Object* forget(SimulatedProgram& program) {
  Object* const reference = program.roots.emplace_back(program.allocate(kSoft));
  Object* const object = reference->slots[0] = program.allocate(kTable, 1 << 20);
  program.snapshot();
  program.allocate(kBytes, 4 << 20);
  program.snapshot();
  return object;
}

TEST(Recording, AStoreThatWentToAnObjectThatWasMadeAgainHarmsNoOther) {
  SimulatedProgram program{kLayouts, 1_GiB};
  Object* const sure = program.roots.emplace_back(program.allocate(kNode));
  Object* const lost = forget(program);
  program.roots.push_back(lost);
  Object* const reference = program.roots.emplace_back(program.allocate(kSoft));
  Object* const kept = reference->slots[0] = program.allocate(kNode);
  kept->slots[0] = program.allocate(kNode);
  Object* const shared = kept->slots[0]->slots[0] = program.allocate(kNode);
  shared->slots[0] = sure;
  program.snapshot();
  program.roots.push_back(kept);
  lost->slots[0] = shared;
  program.snapshot();
  Object* const added = shared->slots[0] = program.allocate(kTable, 50);
  program.snapshot();
  lost->slots[0] = nullptr;
  program.snapshot();
  added->slots[49] = program.allocate(kNode);
  const Recording recording = program.finish();

  EXPECT_EQ(replay(recording, kForgetful).run.checksum.value(),
            replay(recording, "-XX:+UseSerialGC -Xms64m -Xmx64m").run.checksum);
}

TEST(Recording, WhatIsPutIntoAnObjectThatWasFreedStillTakesItsRoom) {
  SimulatedProgram program{kLayouts, 1_GiB};
  Object* const table = forget(program);
  program.roots.push_back(table);
  for (int slot = 0; slot < 100; ++slot) table->slots[slot] = program.allocate(kBytes, 100 << 10);
  const Recording recording = program.finish();

  EXPECT_GT(recording.summary().peak_live, 13_MiB);
  EXPECT_EQ(replay(recording, kForgetful).run.outcome, Shortage::kHeap);
}

/// The bytes that a young collection finds live, on average, where nodes are made in batches of `length`.
double survivors_of_batches(std::size_t length, Bytes resolution) {
  SimulatedProgram program{kLayouts, resolution};
  program.roots = {program.allocate(kNode), nullptr};
  Object*& head = program.roots[0];
  Object*& tail = program.roots[1] = head;
  for (std::size_t made = 1; made < 200'000; ++made) {
    // Each points at the one before, so that a dead old node holds no young one.
    Object* const node = program.allocate(kNode);
    if (made % length == 0) {
      head = std::exchange(tail, node);
    } else {
      node->slots[0] = std::exchange(tail, node);
    }
    program.poll();
  }
  const Totals totals =
      replay(program.finish(), "-XX:+UseSerialGC -Xms32m -Xmx32m -Xmn320k -XX:MaxTenuringThreshold=0")
          .run.measurement.totals;
  return static_cast<double>(totals.survived->count) / static_cast<double>(totals.young.count);
}

TEST(Recording, AsMuchSurvivesAsWouldHaveWhetherLivesAreShorterOrLongerThanAnInterval) {
  // A batch lives while it and the next are built, so on average one and a half are live.
  for (const std::size_t length : {23, 101, 419, 1013, 2003}) {
    const double expected = 1.5 * static_cast<double>(length * kNodeBytes);
    EXPECT_NEAR(survivors_of_batches(length, 32_KiB), expected, 0.15 * expected) << length;
  }
}

/// Of the bytes of a linked queue's nodes, the share that is promoted, if each lives a quarter of an eden.
double promoted_share_of_a_queue(bool unlinks) {
  constexpr std::size_t kLength = 2048;
  SimulatedProgram program{kLayouts, 16_KiB};
  program.roots.assign(2, program.allocate(kNode));
  Object*& head = program.roots[0];
  Object*& tail = program.roots[1];
  for (std::size_t made = 1; made < 40 * kLength; ++made) {
    tail = tail->slots[0] = program.allocate(kNode);
    if (made >= kLength) head = unlinks ? std::exchange(head->slots[0], nullptr) : head->slots[0];
    program.poll();
  }
  const Totals totals =
      replay(program.finish(), "-XX:+UseSerialGC -Xms32m -Xmx32m -Xmn384k -XX:MaxTenuringThreshold=0")
          .run.measurement.totals;
  return static_cast<double>(totals.promoted->count) / static_cast<double>(totals.allocated->count);
}

TEST(Recording, ADeadOldNodeHoldsItsQueueUnlessTheProgramUnlinkedIt) {
  EXPECT_NEAR(promoted_share_of_a_queue(/*unlinks=*/true), 0.25, 0.04);
  EXPECT_GT(promoted_share_of_a_queue(/*unlinks=*/false), 0.9);
}

TEST(Recording, AnObjectThatMovesOutOfADyingStructureDoesNotKeepItAlive) {
  SimulatedProgram program{kLayouts, 1_GiB};
  program.roots = {program.allocate(kNode), program.allocate(kNode)};
  program.roots[0]->slots = {program.allocate(kBytes, 3 << 20), program.allocate(kNode), nullptr};
  program.allocate(kBytes, 8 << 20);
  program.snapshot();
  Object* const rescued = program.roots[0]->slots[1];
  for (int made = 0; made < 100; ++made) program.allocate(kBytes, 100 << 10);
  program.roots[0] = nullptr;
  program.roots[1]->slots[0] = program.allocate(kTable, 3 << 20);
  program.roots[1]->slots[0]->slots[5] = rescued;

  // It has room for the table of 12 MiB, but not with the 3 MiB that led to the object.
  EXPECT_EQ(replay(program.finish(), "-XX:+UseSerialGC -Xms14m -Xmx14m -Xmn1m").run.outcome, std::nullopt);
}

TEST(Recording, WhatTheJvmLoadedIntoTheOldGenerationIsNeverCopied) {
  SimulatedProgram program{kLayouts, 1_GiB};
  program.roots = {program.allocate(kNode)};
  program.roots[0]->slots = {program.allocate(kTable, 100), program.allocate(kBytes, 100), nullptr};
  program.snapshot(/*is_born_old=*/true);
  program.roots[0]->slots[2] = program.allocate(kNode);
  for (int made = 0; made < 10; ++made) program.allocate(kBytes, 100 << 10);

  const Totals totals = replay(program.finish(), "-XX:+UseSerialGC -Xmx8m -Xmn1m").run.measurement.totals;

  EXPECT_EQ(totals.young.count, 1);
  EXPECT_EQ(totals.survived, Bytes{kNodeBytes});
}

TEST(Recording, CollectionsThatAreCloserThanTheResolutionAreMarked) {
  SimulatedProgram program{kLayouts, 512_KiB};
  for (int made = 0; made < 4000; ++made) {
    program.allocate(kBytes, 2000);
    program.poll();
  }
  const Recording recording = program.finish();

  EXPECT_THAT(replay(recording, "-XX:+UseSerialGC -Xmx16m -Xmn1m").warning,
              testing::Optional(HasSubstr("resolution of 512 KiB")));
  EXPECT_EQ(replay(recording, "-XX:+UseSerialGC -Xmx16m -Xmn2m").warning, std::nullopt);
  EXPECT_NE(replay(recording, "-XX:+UseSerialGC -Xmx16m -Xmn2m", {.mutators = 4}).warning, std::nullopt);
}

/// Stands for a collector that puts two objects in each other's place.
class Swap final : public VmOperation {
 public:
  explicit Swap(Heap& heap) : heap_{heap} {}
  void run(const ObjectAccess& objects) override {
    const Ref root = detail::copy_roots(heap_).at(0);
    const Ref first = objects.load(root, 0);
    objects.store(root, 0, objects.load(root, 1));
    objects.store(root, 1, first);
  }

 private:
  Heap& heap_;
};

TEST(Recording, TwoLikeObjectsInEachOthersPlaceFailTheChecksum) {
  SimulatedProgram program{kLayouts, 1_GiB};
  program.roots = {program.allocate(kNode)};
  program.roots[0]->slots = {program.allocate(kNode), program.allocate(kNode), nullptr};
  const Recording recording = program.finish();
  Heap heap{builtin_collectors(), "-XX:+UseSerialGC -Xmx8m"};
  Mutator mutator{heap};
  Player player{heap, recording};
  player.play(mutator);
  ASSERT_NO_THROW(player.check_graph(mutator));

  Swap swap{heap};
  mutator.execute(swap);

  EXPECT_THAT([&] { player.check_graph(mutator); },
              ThrowsMessage<GraphDiffers>(HasSubstr("checksum is wrong")));
}

}  // namespace
}  // namespace gclab::bench::recording
