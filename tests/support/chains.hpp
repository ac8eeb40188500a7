// Several mutators rewire the old generation through many cycles. After each remark, VerifyDuringGC traces
// the stopped heap afresh, and aborts if it reaches an object that is not marked.
#pragma once

#include <random>

#include "support/concurrent_heap.hpp"
#include "support/sample.hpp"

namespace gclab::test {

/// A table of chains, in which each node has exactly one holder. So one missed store loses a node.
class Chains {
 public:
  Chains(TestHeap& heap, unsigned seed, unsigned young_period)
      : heap_{heap}, young_period_{young_period}, mutator_{heap.heap()}, random_{seed} {
    for (std::size_t node = 0; node < kNodes; ++node) push(node % kChains, heap_.new_node(mutator_, 1));
  }

  void step() {
    const std::size_t from = random_() % kChains;
    const std::size_t to = random_() % kChains;
    // The first few nodes stay, so that the one that moves is seldom the one that the table holds.
    Ref before = mutator_.load(table_, from);
    for (auto skip = random_() % 8; skip > 0 && mutator_.load(before, kLeft); --skip)
      before = mutator_.load(before, kLeft);
    const Ref node = mutator_.load(before, kLeft);
    if (!node) return;
    mutator_.store(before, kLeft, mutator_.load(node, kLeft));
    push(to, random_() % 64 == 0 ? heap_.new_node(mutator_, 1) : node);

    if (random_() % 512 == 0) mutator_.allocate_array<char>(random_() % 4000);
    if (random_() % young_period_ == 0) mutator_.collect(Collection::kYoung);
    mutator_.poll();
  }

  void expect_every_node() const {
    std::int64_t sum = 0;
    for (std::size_t chain = 0; chain < kChains; ++chain) {
      for (Ref node = mutator_.load(table_, chain); node; node = mutator_.load(node, kLeft))
        sum += heap_.value_of(node);
    }
    EXPECT_EQ(sum, kNodes);
  }

 private:
  static constexpr std::size_t kChains = 16;
  static constexpr std::size_t kNodes = 400;

  /// As the chain's second node, once it has a first.
  void push(std::size_t chain, Ref node) {
    const Ref first = mutator_.load(table_, chain);
    if (!first) return mutator_.store(table_, chain, node);
    mutator_.store(node, kLeft, mutator_.load(first, kLeft));
    mutator_.store(first, kLeft, node);
  }

  TestHeap& heap_;
  unsigned young_period_;
  Mutator mutator_;
  std::mt19937 random_;
  Local table_{mutator_, mutator_.allocate_references(kChains)};
};

/// Marking so small a heap would else be over before a mutator has woken.
template <class Stage>
std::function<void(Stage)> yield_as_marking_begins() {
  return [before = Stage::kIdle](Stage stage) mutable {
    if (std::exchange(before, stage) != stage && stage == Stage::kMark) std::this_thread::yield();
  };
}

/// For a run that should pass.
inline std::ptrdiff_t many_cycles() { return sampled(1000); }

/// Each mutator asks for a young collection once in `young_period` steps.
inline void rewire_chains(ConcurrentHeap& heap, std::ptrdiff_t cycles, unsigned young_period) {
  const BlockingRegion waiting{heap.mutator()};
  std::vector<std::jthread> mutators;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    mutators.emplace_back([&heap, seed, cycles, young_period] {
      Chains chains{heap, seed, young_period};
      while (heap.journal().count("remark") < cycles) {
        for (int step = 0; step < 200; ++step) chains.step();
        std::this_thread::yield();
      }
      chains.expect_every_node();
    });
  }
}

}  // namespace gclab::test
