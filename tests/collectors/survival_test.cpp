// What a young collection reports as survived and promoted, in the cases that a scenario cannot steer.
#include "support/g1_heap.hpp"
#include "support/hoarder.hpp"

namespace gclab::test {
namespace {

TEST(Survival, OfAMixedCollectionLeavesOutTheOldObjectsThatItMoves) {
  G1Heap heap{kExplicitCycles + "-XX:G1HeapWastePercent=0"};
  const Local blobs{heap.mutator(), heap.new_sparse_regions(8, 4)};
  heap.collect_full();
  heap.collect_young();
  const Local young{heap.mutator(), heap.new_blob(3_KiB)};

  heap.collect_young();

  const CollectionEvent mixed = heap.journal().collections(hotspot::kMixed).at(0);
  EXPECT_GT(mixed.objects(), 1U);
  EXPECT_EQ(mixed.survived, 3_KiB);
  EXPECT_EQ(mixed.promoted, 3_KiB);
}

/// Tells nothing of its collections, in each of which 3 KiB stay young and the old space changes by `growth`.
class Taciturn final : public Hoarder {
 public:
  Taciturn(HeapContext& heap, std::ptrdiff_t growth)
      : Hoarder{heap}, all_{heap.memory.reserved()}, growth_{growth} {}

  HeapUsage usage() const override {
    return {{{SpaceRole::kEden, all_, all_.start + 3_KiB, all_}, {SpaceRole::kOld, all_, old_top_, all_}}};
  }
  Span collect(Pause& pause, const Allocation& /*pending*/) override {
    const CollectionScope collection{pause, pause.wanted(), pause.cause()};
    old_top_.bits += static_cast<std::uintptr_t>(growth_);
    return {};
  }

 private:
  Span all_;
  std::ptrdiff_t growth_;
  Address old_top_ = all_.start + 64_KiB;
};

CollectionEvent taciturn_collection(std::ptrdiff_t growth) {
  Registry registry = builtin_collectors();
  registry.add_factory<Collector>("taciturn", "For tests", [growth](HeapContext& heap) {
    return std::make_unique<Taciturn>(heap, growth);
  });
  TestHeap heap{"-XX:GCCollector=taciturn -Xmx4m -XX:-VerifyBeforeGC -XX:-VerifyAfterGC", registry};
  heap.collect_young();
  return heap.last();
}

TEST(Survival, IsDerivedFromTheSpacesOfACollectorWithATraceOfItsOwn) {
  const CollectionEvent collection = taciturn_collection(1024);
  EXPECT_EQ(collection.survived, 4_KiB);
  EXPECT_EQ(collection.promoted, 1_KiB);
}

TEST(Survival, IsUnknownIfSuchACollectorFreedOldObjectsToo) {
  const CollectionEvent collection = taciturn_collection(-1024);
  EXPECT_EQ(collection.survived, std::nullopt);
  EXPECT_EQ(collection.promoted, std::nullopt);
}

}  // namespace
}  // namespace gclab::test
