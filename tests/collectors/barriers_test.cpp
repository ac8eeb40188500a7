// A collector's own store and load barriers: what their filters pass, and what their slow paths get.
#include "support/probe.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

Span just(Operand object) { return Span::of(object.get().address(), Mutator::size(object)); }

class Barriers : public ProbeTest, public testing::WithParamInterface<std::string> {
 protected:
  Barriers() : ProbeTest{GetParam(), {.filters_loads = true, .walkable = false}} {}

  Store store_of(const Local& object, std::size_t index, Operand old_value, Operand new_value) {
    return {object.get(), payload_of(object.get()) + heap_.heap().reference_size() * index, old_value.get(),
            new_value.get()};
  }
  std::vector<Store> take_stores() {
    heap_.collect_full();
    return std::exchange(probe_->stores, {});
  }

  const Local first_{mutator_, heap_.new_node(1)};
  const Local second_{mutator_, heap_.new_node(2)};
  const Local third_{mutator_, heap_.new_node(3)};
};

TEST_P(Barriers, GiveTheSlowPathTheObjectTheSlotAndBothValues) {
  mutator_.store(first_, kRight, second_);
  install({.stores = {{just(first_)}}});
  mutator_.store(first_, kRight, third_);
  mutator_.store(first_, kRight, Ref{});
  mutator_.store(second_, kRight, third_);
  EXPECT_THAT(take_stores(), ElementsAre(store_of(first_, kRight, second_, third_),
                                         store_of(first_, kRight, third_, Ref{})));
}

TEST_P(Barriers, FilterStoresBySlotAndByValue) {
  probe_->bits.set(store_of(first_, kRight, Ref{}, Ref{}).slot, 1);
  install({.stores = {probe_->bits.filter(just(first_), /*unless=*/0), /*by_slot=*/true, just(third_)}});
  mutator_.store(first_, kLeft, third_);
  mutator_.store(first_, kRight, second_);
  mutator_.store(first_, kRight, third_);
  EXPECT_THAT(take_stores(), ElementsAre(store_of(first_, kRight, second_, third_)));
}

TEST_P(Barriers, FilterStoresByASideTableThatChangesBetweenPauses) {
  install({.stores = {probe_->bits.filter(probe_->space.range(), /*unless=*/0)}});
  mutator_.store(second_, kLeft, first_);
  probe_->bits.set(second_.get().address(), 2);
  for (const Local* holder : {&first_, &second_, &third_}) mutator_.store(*holder, kLeft, third_);
  EXPECT_THAT(take_stores(), ElementsAre(store_of(second_, kLeft, first_, third_)));
}

TEST_P(Barriers, LetTheLoadBarrierReplaceTheValuesThatItsFilterPasses) {
  mutator_.store(first_, kLeft, second_);
  mutator_.store(first_, kRight, first_);
  const Local weak{mutator_, make_weak_reference(mutator_, second_)};
  probe_->substitute = third_.get();
  install({.loads = {just(second_)}});

  EXPECT_EQ(mutator_.load(first_, kLeft), third_.get());
  EXPECT_EQ(mutator_.load(first_, kRight), first_.get());
  EXPECT_EQ(referent(mutator_, weak), third_.get());
  probe_->hides_referents = true;
  EXPECT_FALSE(referent(mutator_, weak));
}

TEST_P(Barriers, BothRunForACompareAndSwap) {
  mutator_.store(first_, kLeft, second_);
  probe_->substitute = third_.get();
  install({.stores = {{kEverywhere}}, .loads = {just(second_)}});

  EXPECT_FALSE(mutator_.compare_and_swap(first_, kLeft, second_, first_));
  EXPECT_TRUE(mutator_.compare_and_swap(first_, kLeft, third_, first_));

  EXPECT_EQ(mutator_.load(first_, kLeft), first_.get());
  EXPECT_THAT(take_stores(), ElementsAre(store_of(first_, kLeft, second_, first_)));
}

TEST_P(Barriers, BothRunForACopyOfARangeThatOverlaps) {
  const Local array{mutator_, mutator_.allocate_references(3)};
  mutator_.store(array, 0, first_);
  mutator_.store(array, 1, second_);
  probe_->substitute = third_.get();
  install({.stores = {{kEverywhere}}, .loads = {just(second_)}});

  mutator_.copy_references(array, 0, array, 1, 2);

  EXPECT_THAT(take_stores(),
              ElementsAre(store_of(array, 2, Ref{}, third_), store_of(array, 1, second_, first_)));
}

TEST_P(Barriers, HandInWhatAMutatorOrAnOperationLoggedWhenItEnds) {
  struct Link final : VmOperation {
    explicit Link(Ref target) : object{target} {}
    void run(const ObjectAccess& objects) override { objects.store(object, kRight, object); }
    Ref object;
  } link{first_.get()};
  install({.stores = {{kEverywhere}}});
  mutator_.execute(link);
  std::thread{[this, object = second_.get()] { Mutator{heap_.heap()}.store(object, kLeft, object); }}.join();
  EXPECT_THAT(probe_->stores,
              ElementsAre(store_of(first_, kRight, Ref{}, first_), store_of(second_, kLeft, Ref{}, second_)));
}

INSTANTIATE_TEST_SUITE_P(Hooks, Barriers, testing::Values("-XX:+UseCompressedOops", "-XX:-UseCompressedOops"),
                         name_after_flags);

}  // namespace
}  // namespace gclab::test
