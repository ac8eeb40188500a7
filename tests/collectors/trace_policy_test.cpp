// The trace loop under a collector's policy, which gives each object its fate.
#include "support/probe.hpp"

namespace gclab::test {
namespace {

class TracePolicies : public ProbeTest {};
class Fates : public ProbeTest, public testing::WithParamInterface<Fate> {};

TEST_P(Fates, KeepWhatIsReachableAndClearTheRest) {
  probe_->fate_of = [](Ref) { return GetParam(); };
  const Local list{mutator_, heap_.new_list(1000)};
  const Local array{mutator_, mutator_.allocate_references(5000)};
  mutator_.store(array, 4999, heap_.new_node(5));
  const Local to_live{mutator_, make_ephemeron(mutator_, mutator_.load(array, 4999), heap_.new_node(6))};
  const Local to_dead{mutator_, make_weak_reference(mutator_, heap_.new_node(7))};
  const std::uint32_t hash = mutator_.identity_hash(list);
  const Ref before = list.get();

  heap_.collect_full();

  EXPECT_TRUE(heap_.is_list(list, 1000));
  EXPECT_EQ(heap_.value_of(ephemeron_value(mutator_, to_live)), 6);
  EXPECT_EQ(mutator_.identity_hash(list), hash);
  EXPECT_EQ(is_cleared(mutator_, to_dead), GetParam() != Fate::kSkip);
  EXPECT_EQ(list.get() != before, GetParam() == Fate::kCopy);
  EXPECT_EQ(probe_->traced.copied != 0_B, GetParam() == Fate::kCopy);
  EXPECT_EQ(probe_->pinned, GetParam() == Fate::kPin ? 1005U : 0U);
  EXPECT_FALSE(probe_->traced.failed);
}

TEST_P(Fates, TellThePolicyOfTheSlotsOfReferenceObjects) {
  probe_->fate_of = [](Ref) { return GetParam(); };
  const Local key{mutator_, heap_.new_node(1)};
  const Local weak{mutator_, make_weak_reference(mutator_, key)};
  const Local ephemeron{mutator_, make_ephemeron(mutator_, key, heap_.new_node(2))};
  const Local cleared{mutator_, make_weak_reference(mutator_, heap_.new_node(3))};

  heap_.collect_full();

  const std::map<Address, Ref> kept{
      {payload_of(weak.get()), key.get()},
      {payload_of(ephemeron.get()), key.get()},
      {payload_of(ephemeron.get()) + heap_.heap().reference_size(), ephemeron_value(mutator_, ephemeron)}};
  EXPECT_EQ(probe_->noted_slots, GetParam() == Fate::kSkip ? decltype(kept){} : kept);
}

INSTANTIATE_TEST_SUITE_P(Hooks, Fates, testing::Values(Fate::kSkip, Fate::kMark, Fate::kCopy, Fate::kPin));

TEST_F(TracePolicies, ATraceMixesFatesInOneGraph) {
  probe_->fate_of = [](Ref object) {
    return std::array{Fate::kMark, Fate::kCopy, Fate::kPin}[object.address().bits / 256 % 3];
  };
  constexpr std::size_t kNodes = 20'000;
  const Local nodes{mutator_, mutator_.allocate_references(kNodes)};
  for (std::size_t index = 0; index < kNodes; ++index)
    mutator_.store(nodes, index, heap_.new_node(static_cast<std::int64_t>(index)));
  const auto node = [&](std::size_t index) { return mutator_.load(nodes, index % kNodes); };
  for (std::size_t index = 0; index < kNodes; ++index) mutator_.store(node(index), kLeft, node(index * 7919));

  heap_.collect_full();

  for (std::size_t index = 0; index < kNodes; ++index)
    ASSERT_EQ(mutator_.load(node(index), kLeft), node(index * 7919));
  EXPECT_EQ(heap_.last().objects(), kNodes + 1);
}

TEST_F(TracePolicies, ATracePinsWhatFindsNoRoom) {
  probe_->fate_of = [](Ref) { return Fate::kCopy; };
  probe_->has_room_for_copies = false;
  const Local list{mutator_, heap_.new_list(100)};
  heap_.collect_full();
  EXPECT_TRUE(heap_.is_list(list, 100));
  EXPECT_TRUE(probe_->traced.failed);
  EXPECT_EQ(probe_->pinned, 100U);
}

}  // namespace
}  // namespace gclab::test
