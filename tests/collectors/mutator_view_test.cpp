// specialize(): which view a heap gets, and that each does what the mutator does.
#include "support/probe.hpp"

namespace gclab::test {
namespace {

template <int kStores>
int form_of(MutatorView<kStores> /*view*/) {
  return kStores;
}

int form_for(Mutator& mutator) {
  return specialize(mutator, [](auto view) { return form_of(view); });
}

const std::map<std::string, int> kForms{
    {"-XX:+UseParallelGC", GCLAB_STORES_NARROW},
    {"-XX:+UseConcMarkSweepGC", GCLAB_STORES_NARROW},
    {"-XX:+UseG1GC", GCLAB_STORES_NARROW_BY_ZONES},
    {"-XX:GCCollector=sticky-immix", GCLAB_STORES_NARROW_BY_LINES},
    {"-XX:GCCollector=lxr", GCLAB_STORES_NARROW_BY_LINES},
    {"-XX:GCCollector=shenandoah", GCLAB_STORES_GENERAL},
    {"-XX:+UseSerialGC -XX:-UseCompressedOops", GCLAB_STORES_GENERAL},
    {"-XX:+UseSerialGC -XX:ObjectAlignmentInBytes=32", GCLAB_STORES_GENERAL},
    {"-XX:+UseSerialGC -XX:HeapBaseMinAddress=8g", GCLAB_STORES_GENERAL},
};

TEST(MutatorView, IsDirectWhereSlotsHoldAddressesAndNoReadHasABarrier) {
  for (const auto& [flags, form] : kForms) {
    TestHeap heap{flags + " -Xmx16m"};
    // A sanitizer may have taken the low addresses.
    const bool is_low = heap.mutator().fast_paths().shift == 0 && heap.mutator().fast_paths().base == 0;
    EXPECT_EQ(form_for(heap.mutator()), is_low ? form : GCLAB_STORES_GENERAL) << flags;
  }
}

TEST(MutatorView, AllocatesAndRemembersAsTheMutatorDoes) {
  for (const auto& entry : kForms) {
    SCOPED_TRACE(entry.first);
    TestHeap heap{entry.first + " -Xms16m -Xmx16m"};
    Mutator& mutator = heap.mutator();
    specialize(mutator, [&](auto view) {
      const Global old{view, view.allocate_references(1001, /*tag=*/7)};
      const Bytes size = Mutator::size(view.template allocate_array<char>(13));
      EXPECT_EQ(size, Mutator::size(mutator.allocate_array<char>(13)));
      EXPECT_EQ(mutator.reference_count(old), 1001U);
      heap.collect_full();
      for (int index = 0; index <= 1000; index += 100) view.store(old, index, heap.new_node(index));
      heap.collect_young();
      for (int index = 0; index <= 1000; index += 100) EXPECT_EQ(heap.value_of(view.load(old, index)), index);
    });
  }
}

class ViewOfAProbe : public ProbeTest {};

TEST_F(ViewOfAProbe, FollowsAStoreBarrierThatComesLater) {
  const Local node{mutator_, heap_.new_node(1)};
  specialize(mutator_, [&](auto view) {
    view.store(node, kLeft, node);
    install({.stores = {{kEverywhere}}});
    view.store(node, kRight, node);
  });
  heap_.collect_full();
  EXPECT_EQ(probe_->stores.size(), 1U);
}

using ViewOfAProbeDeathTest = ViewOfAProbe;

TEST_F(ViewOfAProbeDeathTest, CannotMeetALoadBarrierThatWasNotDeclared) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(install({.loads = {kEverywhere}}), "must be registered with .filters_loads = true");
}

}  // namespace
}  // namespace gclab::test
