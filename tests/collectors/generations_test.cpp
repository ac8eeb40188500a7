// When the generations must stay as they are, though a policy would like to resize them.
#include <gclab/collectors/hotspot/adaptive/boundary.hpp>
#include <gclab/collectors/hotspot/serial/resizer.hpp>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// An old generation of 8 MiB, and a young one that has committed 2 of its 8.
class OpenGenerations : public testing::Test {
 protected:
  void open(const std::string& flags = "") {
    Registry registry = builtin_collectors();
    Old::Factory& make = const_cast<Registered<Old>&>(registry.find<Old>("Tenured")).make;
    make = [this, tenured = make](Generations& generations) {
      return tenured(*(generations_ = &generations));
    };
    heap_.emplace(kSerial + "-Xms10m -Xmx16m -XX:NewSize=2m -XX:MaxNewSize=8m -XX:-UseTLAB " + flags,
                  registry);
  }

  YoungSpaces& young() { return generations_->young(); }

  /// Asks for a move in each direction.
  void expect_boundary_to_stay() {
    Boundary boundary{*generations_};
    SizingReport report;
    boundary.give_to_old(12_MiB, "", report);
    boundary.give_to_young(2_MiB, "", report);
    EXPECT_TRUE(report.decisions.empty());
    EXPECT_EQ(generations_->old().reserved().size(), 8_MiB);
    EXPECT_EQ(young().reserved().size(), 8_MiB);
  }
  bool absorbs_eden() {
    SizingReport report;
    return Boundary{*generations_}.absorb_eden(report);
  }

  Generations* generations_ = nullptr;
  std::optional<TestHeap> heap_;
};

TEST_F(OpenGenerations, KeepTheirBoundaryWhileEdenHasObjects) {
  open();
  heap_->new_node(1);
  expect_boundary_to_stay();
}

TEST_F(OpenGenerations, KeepTheirBoundaryAndSizesWhileTheToSpaceHasObjects) {
  open();
  fill(young().to().claim(1_KiB));
  expect_boundary_to_stay();
  heap_->new_node(1);
  EXPECT_FALSE(absorbs_eden());
  EXPECT_FALSE(young().resize(4_MiB, 512_KiB));
}

TEST_F(OpenGenerations, KeepTheirBoundaryWhenMemoryIsRefused) {
  open("-XX:+CommitFailureALot -XX:CommitFailureALotInterval=1");
  const Local blob{heap_->mutator(), heap_->new_blob(1_MiB)};
  EXPECT_FALSE(absorbs_eden());
  heap_->collect_full();
  expect_boundary_to_stay();
}

TEST_F(OpenGenerations, TakeNoRoomForSurvivorsFromEdensObjects) {
  open();
  heap_->new_blob(1_MiB + 256_KiB);
  EXPECT_FALSE(young().resize(8_MiB, 3_MiB + 512_KiB));
}

TEST_F(OpenGenerations, ShrinkYoungOnlyOnceEdenIsEmpty) {
  open();
  ASSERT_TRUE(young().resize(8_MiB, 512_KiB));
  heap_->new_node(1);
  Resizer{*generations_}.resize_after_full(OldResize::kOnlyUp);
  EXPECT_EQ(young().committed(), 8_MiB);
  heap_->collect_full();
  EXPECT_EQ(young().committed(), 4_MiB);
}

}  // namespace
}  // namespace gclab::test
