// Several mutators use every service of a heap at once, while several workers collect it. Besides what is
// asserted here, the verifier checks each collection, and ThreadSanitizer each access.
#include <random>
#include <thread>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

constexpr unsigned kMutators = 3;

/// Runs `body(mutator, random)` on threads of their own, which detach and attach again between rounds.
template <class Body>
void on_every_mutator(TestHeap& heap, int rounds, Body body) {
  const BlockingRegion waiting{heap.mutator()};
  std::vector<std::jthread> threads;
  for (unsigned seed = 1; seed <= kMutators; ++seed) {
    threads.emplace_back([&, seed] {
      std::minstd_rand random{seed};
      for (int round = 0; round < rounds; ++round) {
        Mutator mutator{heap.heap()};
        body(mutator, random);
      }
    });
  }
}

Collection either_collection(std::minstd_rand& random) {
  return random() % 3 == 0 ? Collection::kFull : Collection::kYoung;
}

class Contention : public testing::TestWithParam<std::string> {
 protected:
  /// Enough that reference processing is shared out.
  static constexpr std::int64_t kItems = 600;

  TestHeap heap_{GetParam() + "-Xms2m -Xmx32m -Xmn1m -XX:+ParallelRefProcEnabled"};
};

TEST_P(Contention, KeepsChainsOfEphemeronsWhoseKeysComeToLifeOnOtherWorkers) {
  on_every_mutator(heap_, 4, [&](Mutator& mutator, std::minstd_rand& random) {
    // Ephemeron n has node n as its key, and node n + kItems / 2 as its value.
    const Local nodes{mutator, mutator.allocate_references(2 * kItems)};
    const Local ephemerons{mutator, mutator.allocate_references(kItems)};
    for (std::int64_t item = 0; item < 2 * kItems; ++item)
      mutator.store(nodes, item, heap_.new_node(mutator, item));
    for (std::int64_t item = 0; item < kItems; ++item) {
      mutator.store(
          ephemerons, item,
          make_ephemeron(mutator, mutator.load(nodes, item), mutator.load(nodes, item + kItems / 2)));
    }
    for (std::int64_t item = kItems / 2; item < 2 * kItems; ++item) mutator.store(nodes, item, Ref{});

    mutator.collect(either_collection(random));

    for (std::int64_t item = 0; item < kItems; ++item) {
      const Ref value = ephemeron_value(mutator, mutator.load(ephemerons, item));
      ASSERT_TRUE(value);
      ASSERT_EQ(heap_.value_of(value), item + kItems / 2);
    }
  });
}

TEST_P(Contention, ClearsAndFinalizesEachDeadObjectOnceAndKeepsItsHash) {
  on_every_mutator(heap_, 4, [&](Mutator& mutator, std::minstd_rand& random) {
    ReferenceQueue cleared{heap_.heap()};
    ReferenceQueue finalized{heap_.heap()};
    const Local references{mutator, mutator.allocate_references(kItems)};
    for (std::int64_t item = 0; item < kItems; ++item) {
      const Local node{mutator, heap_.new_node(mutator, 0)};
      Mutator::data(node, heap_.node_type()) = mutator.identity_hash(node);
      finalized.finalize(mutator, node);
      mutator.store(references, item, make_weak_reference(mutator, node, &cleared));
    }

    mutator.collect(either_collection(random));
    mutator.collect(Collection::kFull);

    for (std::int64_t item = 0; item < kItems; ++item) {
      ASSERT_TRUE(cleared.poll(mutator));
      const Ref node = finalized.poll(mutator);
      ASSERT_TRUE(node);
      ASSERT_EQ(heap_.value_of(node), mutator.identity_hash(node));
    }
    EXPECT_FALSE(cleared.poll(mutator) || finalized.poll(mutator));
  });
}

/// Not atomic: operations run one at a time, whichever thread runs them.
struct Count final : VmOperation {
  explicit Count(int& counter) : runs{counter} {}
  void run(const ObjectAccess& /*objects*/) override { ++runs; }
  int& runs;
};

TEST_P(Contention, HoldsObjectsStillInCriticalSectionsAmidOperationsAndRootsThatComeAndGo) {
  constexpr int kRounds = 40;
  int runs = 0;
  const std::jthread outsider{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::yield()) const Global passing{heap_.heap()};
  }};

  on_every_mutator(heap_, kRounds, [&](Mutator& mutator, std::minstd_rand& random) {
    const Global node{mutator, heap_.new_node(mutator, 0)};
    std::future<bool> submitted = heap_.heap().submit(std::make_unique<Count>(runs));
    {
      const CriticalSection still{mutator};
      std::int64_t& value = Mutator::data(node, heap_.node_type());
      const BlockingRegion native{mutator};
      submitted.wait();
      value = 7;
    }
    Count executed{runs};
    mutator.execute(executed);
    mutator.collect(either_collection(random));
    EXPECT_EQ(heap_.value_of(node), 7);
  });

  EXPECT_EQ(runs, static_cast<int>(2 * kRounds * kMutators));
}

TEST_P(Contention, PublishesWholeObjectsThroughSlotsThatAllMutatorsOverwrite) {
  constexpr std::size_t kSlots = 64;
  const Global board{heap_.mutator(), heap_.mutator().allocate_references(kSlots)};

  on_every_mutator(heap_, 4, [&](Mutator& mutator, std::minstd_rand& random) {
    for (int step = 0; step < 1000; ++step) {
      // Now and then one that is larger than eden, and so makes the old generation grow.
      const std::size_t length = step == 500 ? 150'000 : 1 + random() % 100;
      const Ref mine = mutator.allocate_array<std::size_t>(length);
      Mutator::elements<std::size_t>(mine).back() = length;
      mutator.store(board, random() % kSlots, mine);
      if (const Ref anyones = mutator.load(board, random() % kSlots)) {
        const auto elements = Mutator::elements<std::size_t>(anyones);
        ASSERT_EQ(elements.back(), elements.size());
      }
    }
  });

  EXPECT_FALSE(heap_.recorder().collections.empty());
}

INSTANTIATE_TEST_SUITE_P(Collectors, Contention,
                         testing::Values("-XX:+UseParallelGC -XX:ParallelGCThreads=3 ",
                                         "-XX:+UseParNewGC -XX:ParallelGCThreads=4 -XX:+UseVMThread "),
                         name_after_flags);

}  // namespace
}  // namespace gclab::test
