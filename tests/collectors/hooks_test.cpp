// What a collector may supply: barriers, a part for each mutator, handshakes, stalls and a trace's policy.
#include <random>

#include "support/probe.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

using testing::ElementsAre;

Span just(Operand object) { return Span::of(object.get().address(), Mutator::size(object)); }

class Barriers : public ProbeTest, public testing::WithParamInterface<std::string> {
 protected:
  Barriers() : ProbeTest{GetParam()} {}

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

class Hooks : public ProbeTest {};

TEST_F(Hooks, AHandshakeRunsOnAMutatorThatPollsAndForOneThatIsBlocked) {
  install({.stores = {{kEverywhere}}});
  std::atomic<bool> attached{false};
  std::atomic<bool> ended{false};
  std::thread poller{[&] {
    Mutator mutator{heap_.heap()};
    const Local node{mutator, heap_.new_node(mutator, 1)};
    mutator.store(node, kLeft, node);
    for (attached = true; !ended;) mutator.poll();
  }};
  ASSERT_TRUE(eventually([&] { return attached.load(); }));

  std::mutex mutex;
  std::map<std::size_t, std::thread::id> thread_by_locals;
  std::thread::id background_thread;
  std::size_t flushed = 0;
  const std::size_t pauses = heap_.recorder().pauses.size();
  const BlockingRegion waiting{mutator_};
  probe_
      ->in_background([&](Background& background) {
        background_thread = std::this_thread::get_id();
        background.handshake([&](MutatorPart& /*part*/, std::span<Ref> locals) {
          const std::scoped_lock lock{mutex};
          thread_by_locals[locals.size()] = std::this_thread::get_id();
        });
        flushed = probe_->stores.size();
      })
      .get();

  EXPECT_EQ(thread_by_locals,
            (std::map<std::size_t, std::thread::id>{{0, background_thread}, {1, poller.get_id()}}));
  EXPECT_EQ(flushed, 1U);
  EXPECT_EQ(heap_.recorder().pauses.size(), pauses);
  ended = true;
  poller.join();
}

TEST_F(Hooks, AMutatorGoesOnAfterItsHandshakeThoughAnotherHasNotAnswered) {
  std::atomic<bool> attached{false};
  std::atomic<bool> answered{false};
  std::atomic<bool> went_on{false};
  std::thread other{[&] {
    Mutator mutator{heap_.heap()};
    for (attached = true; !answered;) mutator.poll();
    went_on = true;
  }};
  ASSERT_TRUE(eventually([&] { return attached.load(); }));
  std::future<void> done = probe_->in_background([&](Background& background) {
    background.handshake([&](MutatorPart& /*part*/, std::span<Ref> /*locals*/) { answered = true; });
  });

  EXPECT_TRUE(eventually([&] { return went_on.load(); }));  // This mutator is the first, and does not poll.

  const BlockingRegion waiting{mutator_};
  done.get();
  other.join();
}

TEST_F(Hooks, TheShortestBlockingRegionAnswersAHandshake) {
  std::atomic<bool> attached{false};
  std::atomic<int> answers{0};
  std::thread other{[&] {
    Mutator mutator{heap_.heap()};
    for (attached = true; answers == 0;) mutator.poll();
  }};
  ASSERT_TRUE(eventually([&] { return attached.load(); }));
  std::future<void> done = probe_->in_background([&](Background& background) {
    background.handshake([&](MutatorPart& /*part*/, std::span<Ref> /*locals*/) { ++answers; });
  });
  EXPECT_TRUE(eventually([&] { return answers == 1; }));  // This mutator was asked before the other.

  { const BlockingRegion brief{mutator_}; }

  EXPECT_EQ(answers, 2);
  const BlockingRegion waiting{mutator_};
  done.get();
  other.join();
}

TEST_F(Hooks, UsageIsNotAskedForWhenACycleEndsAmongRunningMutators) {
  const unsigned before = probe_->usages;
  const auto sweep = [](Background& background) {
    background.run_phase("sweep", [](ConcurrentPhase& phase) { phase.completes_cycle = true; });
  };
  probe_->in_background(sweep).get();
  EXPECT_EQ(probe_->usages, before);
}

TEST_F(Hooks, AHandshakeChangesTheBarrierWithoutAPause) {
  const Local node{mutator_, heap_.new_node(1)};
  const auto shake_hands = [](Background& background) {
    background.handshake([](MutatorPart&, std::span<Ref>) {});
  };
  probe_->substitute = heap_.new_node(2);
  mutator_.store(node, kLeft, node);
  probe_->next_barrier = {.loads = {kEverywhere}};
  EXPECT_EQ(heap_.value_of(mutator_.load(node, kLeft)), 1);

  const std::future<void> done = probe_->in_background(shake_hands);
  while (done.wait_for(std::chrono::microseconds{100}) != std::future_status::ready) mutator_.poll();

  EXPECT_EQ(heap_.value_of(mutator_.load(node, kLeft)), 2);
  EXPECT_TRUE(heap_.recorder().pauses.empty());
}

TEST_F(Hooks, AStallIsAnEventAndLetsPausesIn) {
  struct Stalls final : EventSink {
    void on_stall(const StallEvent& stall) override { all.push_back(stall); }
    std::vector<StallEvent> all;
  } stalls;
  heap_.heap().subscribe(stalls);
  probe_->wait = [this] { std::thread{[this] { Mutator{heap_.heap()}.collect(); }}.join(); };

  EXPECT_EQ(heap_.value_of(heap_.new_node(7)), 7);

  heap_.heap().unsubscribe(stalls);
  ASSERT_EQ(stalls.all.size(), 1U);
  EXPECT_STREQ(stalls.all[0].reason, "pacing");
  EXPECT_LE(stalls.all[0].start_seconds, heap_.last().start_seconds);
  EXPECT_GE(stalls.all[0].start_seconds + stalls.all[0].seconds,
            heap_.last().start_seconds + heap_.last().seconds);
  EXPECT_DOUBLE_EQ(stalls.all[0].paused_seconds, heap_.recorder().pauses.at(0).seconds);
}

TEST_F(Hooks, ABackgroundPauseThatOpensNoScopeIsStillACollection) {
  const auto pause = [](Background& background) {
    background.pause(
        CollectionKind{"flip"}, Cause{"Timer"}, [] { return true; }, [](Pause&) {});
  };
  {
    const BlockingRegion waiting{mutator_};
    probe_->in_background(pause).get();
  }
  EXPECT_THAT(heap_.take_outline(), ElementsAre("flip Timer"));
}

TEST_F(Hooks, AMutatorInACriticalSectionIsNotStalled) {
  probe_->wait = [] { ADD_FAILURE() << "it waited"; };
  const CriticalSection section{mutator_};
  EXPECT_EQ(heap_.value_of(heap_.new_node(7)), 7);
  EXPECT_EQ(probe_->refused_stalls, 1U);
}

struct LargeObjects : ProbeTest {
  LargeObjects() : ProbeTest{"", {.walkable = false, .largest_tlab_object = 2_KiB}} {}
};

TEST_F(LargeObjects, NeverGoIntoATlab) {
  for (int round = 0; round < 10; ++round) {
    heap_.new_blob(2_KiB);
    heap_.new_blob(2_KiB + kWord);
  }
  EXPECT_EQ(probe_->objects_outside_tlabs, 10U);
}

TEST_F(Hooks, SideBitsAgreeWithAPlainArray) {
  constexpr std::size_t kGrains = 40;
  std::vector<unsigned> expected(kGrains);
  std::mt19937 random{1};
  const auto at = [&](std::size_t grain) { return probe_->space.bottom() + 4_B * grain; };
  for (int step = 0; step < 500; ++step) {
    const std::size_t first = random() % kGrains;
    const std::size_t last = first + random() % (kGrains - first + 1);
    const unsigned value = random() % 4;
    const auto begin = expected.begin() + static_cast<std::ptrdiff_t>(first);
    const auto end = expected.begin() + static_cast<std::ptrdiff_t>(last);
    ASSERT_EQ(probe_->bits.skip({at(first), at(last)}, *begin),
              at(std::find_if(begin, end, [&](unsigned one) { return one != *begin; }) - expected.begin()));
    ASSERT_EQ(probe_->bits.replace(at(first), value, value), *begin == value);
    probe_->bits.fill({at(first), at(last)}, value);
    std::fill(begin, end, value);
    for (std::size_t grain = 0; grain < kGrains; ++grain)
      ASSERT_EQ(probe_->bits.get(at(grain)), expected[grain]);
  }
}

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

TEST_F(Hooks, ATraceMixesFatesInOneGraph) {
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

TEST_F(Hooks, ATracePinsWhatFindsNoRoom) {
  probe_->fate_of = [](Ref) { return Fate::kCopy; };
  probe_->has_room_for_copies = false;
  const Local list{mutator_, heap_.new_list(100)};
  heap_.collect_full();
  EXPECT_TRUE(heap_.is_list(list, 100));
  EXPECT_TRUE(probe_->traced.failed);
  EXPECT_EQ(probe_->pinned, 100U);
}

class HooksDeathTest : public ProbeTest {
 protected:
  void SetUp() override { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(HooksDeathTest, AStallThatThrowsDoesNotLetItsMutatorGoOnAsIfBlocked) {
  probe_->wait = [] { throw std::range_error{"planted"}; };
  EXPECT_DEATH(heap_.new_node(1), "planted");
}

TEST_F(HooksDeathTest, PhasesDoNotNest) {
  const auto nest = [](Background& background) {
    background.run_phase("outer", [&](ConcurrentPhase&) { background.run_phase("inner", [](auto&) {}); });
  };
  EXPECT_DEATH(probe_->in_background(nest).get(), "inside another phase");
}

class HolesDeathTest : public HooksDeathTest {
 protected:
  const Local parent_{mutator_, heap_.new_list(2)};
  const Ref child_ = mutator_.load(parent_, kLeft);
};

TEST_F(HolesDeathTest, TheVerifierAsksTheCollectorAboutEachReachableObject) {
  probe_->disowned = child_;
  EXPECT_DEATH(heap_.collect_full(), "slot 0 .* which Collector::holds.. says is free");
}

TEST_F(HolesDeathTest, TheVerifierFindsObjectsThatOverlap) {
  const Local blob{mutator_, heap_.new_blob(64_B)};
  const Ref inside = Ref::at(payload_of(blob.get()));
  set_header(inside, header_of(child_));
  mutator_.store(parent_, kRight, inside);
  EXPECT_DEATH(heap_.collect_full(), "overlaps another");
}

TEST_F(HolesDeathTest, TheVerifierFindsAMoveThatNoLoadBarrierCovers) {
  set_header(child_, Header::forwarding_to(heap_.new_node(1)));
  EXPECT_DEATH(heap_.collect_full(), "left in a collector's state");
}

}  // namespace
}  // namespace gclab::test
