// Seeded random mutation, compared with a model of the graph that is kept outside the heap.
#include <deque>
#include <map>
#include <random>
#include <thread>

#include "support/sample.hpp"
#include "support/test_heap.hpp"
#include "support/threads.hpp"

namespace gclab::test {
namespace {

// Every object is a reference array whose slot 0 holds a data array that starts with the object's number.
class RandomGraph {
 public:
  RandomGraph(Mutator& mutator, unsigned seed)
      : mutator_{mutator}, random_{seed}, source_{mutator.heap(), [this](auto visit) { visit(roots_); }} {}

  void step() {
    const std::size_t root = below(kRoots);
    const std::size_t other = below(kRoots);
    const std::size_t action = below(1000);
    if (action < 450 || !roots_[root]) {
      create(root, other);
    } else if (action < 800) {
      link(root, other);
    } else if (action < 999) {
      follow(root, other);
    } else if (below(8) == 0) {
      mutator_.collect(below(3) == 0 ? Collection::kFull : Collection::kYoung);
    }
  }

  void expect_equal_to_model() {
    std::map<std::uint32_t, Ref> found;
    std::deque<std::pair<Ref, std::uint32_t>> pending;
    for (std::size_t root = 0; root < kRoots; ++root) pending.emplace_back(roots_[root], model_roots_[root]);
    for (; !pending.empty(); pending.pop_front()) {
      const auto [object, number] = pending.front();
      ASSERT_EQ(static_cast<bool>(object), number != 0);
      if (number == 0) continue;
      const auto [entry, is_new] = found.emplace(number, object);
      ASSERT_EQ(entry->second, object) << "object " << number << " was copied twice";
      if (!is_new) continue;
      const auto label = Mutator::elements<std::uint32_t>(mutator_.load(object, 0));
      ASSERT_EQ(label.front(), number);
      ASSERT_EQ(label.back(), number);
      ASSERT_EQ(mutator_.reference_count(object), model_[number].slots);
      for (const auto& [slot, target] : model_[number].links)
        pending.emplace_back(mutator_.load(object, slot), target);
    }
  }

  int out_of_memory_count() const { return out_of_memory_count_; }

 private:
  static constexpr std::size_t kRoots = 700;

  struct Model {
    std::size_t slots;
    std::map<std::size_t, std::uint32_t> links;
  };

  std::size_t below(std::size_t bound) { return random_() % bound; }
  // Mostly tiny, sometimes larger than a card, a copy buffer or a region.
  std::size_t length() { return 1 + below(below(200) != 0 ? 6 : below(8) != 0 ? 400 : 40'000); }

  void create(std::size_t root, std::size_t holder) {
    const auto number = static_cast<std::uint32_t>(model_.size());
    try {
      const Local label{mutator_, mutator_.allocate_array<std::uint32_t>(length())};
      Mutator::elements<std::uint32_t>(label).front() = Mutator::elements<std::uint32_t>(label).back() =
          number;
      const Ref object = mutator_.allocate_references(1 + length());
      mutator_.store(object, 0, label);
      model_.push_back({mutator_.reference_count(object), {}});
      if (model_roots_[root] != 0) link_to(object, number, root);
      roots_[root] = object;
      model_roots_[root] = number;
      if (roots_[holder]) link(holder, root);
    } catch (const OutOfMemory&) {
      ++out_of_memory_count_;
      expect_equal_to_model();
      roots_ = {};
      model_roots_ = {};
    }
  }

  void link(std::size_t holder, std::size_t target) { link_to(roots_[holder], model_roots_[holder], target); }

  void link_to(Ref holder, std::uint32_t number, std::size_t target) {
    const std::size_t slot = 1 + below(model_[number].slots - 1);
    mutator_.store(holder, slot, roots_[target]);
    model_[number].links[slot] = model_roots_[target];
  }

  void follow(std::size_t holder, std::size_t root) {
    const Model& model = model_[model_roots_[holder]];
    const auto link = model.links.lower_bound(below(model.slots));
    if (link == model.links.end()) return;
    roots_[root] = mutator_.load(roots_[holder], link->first);
    model_roots_[root] = link->second;
  }

  Mutator& mutator_;
  std::mt19937 random_;
  std::array<Ref, kRoots> roots_{};
  std::array<std::uint32_t, kRoots> model_roots_{};
  std::vector<Model> model_{1};  // Number 0 is null.
  int out_of_memory_count_ = 0;
  RootSource source_;
};

int mutate(Mutator& mutator, unsigned seed, int steps) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  RandomGraph graph{mutator, seed};
  // Under the sanitizers a quarter, unless that has yet to fill a heap that is meant to be filled.
  const int enough = sampled(steps);
  const bool is_tight = mutator.heap().sizes().heap.maximum <= 2_MiB;
  for (int step = 0; step < enough || (step < steps && is_tight && graph.out_of_memory_count() == 0); ++step)
    graph.step();
  graph.expect_equal_to_model();
  return graph.out_of_memory_count();
}

void mutate_on_four_threads(TestHeap& heap) {
  const BlockingRegion waiting{heap.mutator()};
  std::vector<std::jthread> threads;
  for (unsigned seed = 5; seed < 9; ++seed) {
    threads.emplace_back([&heap, seed] {
      Mutator mutator{heap.heap()};
      EXPECT_EQ(mutate(mutator, seed, 15'000), 0);
    });
  }
}

class RandomMutation : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, RandomMutation, every_collector(), name_after_flags);

const std::array kCmsVariants{
    std::pair{
        "Parallel",
        "-XX:ParallelGCThreads=3 -XX:ConcGCThreads=2 -XX:+CMSParallelFullGC -XX:+CMSScavengeBeforeRemark "},
    std::pair{"Serial",
              "-XX:-UseParNewGC -XX:-UseCompressedOops -XX:CMSFullGCsBeforeCompaction=2 "
              "-XX:PretenureSizeThreshold=1k "},
    std::pair{"Sweeping", "-XX:+ExplicitGCInvokesConcurrent -XX:-UseCMSCompactAtFullCollection "}};
std::string with_cycles(std::size_t variant) {
  return std::string{
             "-XX:+UseConcMarkSweepGC -XX:CMSTriggerInterval=0 -XX:+VerifyDuringGC -XX:-VerifyBeforeGC "} +
         kCmsVariants.at(variant).second;
}
INSTANTIATE_TEST_SUITE_P(Cms, RandomMutation, testing::Values(with_cycles(0), with_cycles(1), with_cycles(2)),
                         [](const auto& variant) { return kCmsVariants.at(variant.index).first; });

INSTANTIATE_TEST_SUITE_P(
    G1, RandomMutation,
    testing::Values(
        "-XX:+UseG1GC -XX:ParallelGCThreads=3 -XX:InitiatingHeapOccupancyPercent=0 -XX:+VerifyDuringGC ",
        "-XX:+UseG1GC -XX:ConcGCThreads=2 -XX:ParallelGCThreads=2 -XX:-UseCompressedOops "
        "-XX:+ExplicitGCInvokesConcurrent "),
    name_after_flags);

INSTANTIATE_TEST_SUITE_P(
    Lines, RandomMutation,
    testing::Values(
        kStickyImmix + "-XX:ImmixDefragment=always -XX:+ZapUnusedHeapArea ",
        kLxr + "-XX:ImmixDefragment=always -XX:LXRWastagePercent=0 -XX:ConcGCThreads=2 -XX:+VerifyDuringGC "),
    name_after_flags);

INSTANTIATE_TEST_SUITE_P(Moving, RandomMutation, testing::Values(kShenandoah + "-XX:+ZapUnusedHeapArea "),
                         name_after_flags);

TEST_P(RandomMutation, KeepsTheGraphInAHeapThatGrows) {
  TestHeap heap{GetParam() + "-Xms4m -Xmx64m -XX:MaxTenuringThreshold=2"};
  EXPECT_EQ(mutate(heap.mutator(), 1, 80'000), 0);
}

TEST_P(RandomMutation, KeepsTheGraphThroughFailedPromotionsAndOutOfMemory) {
  TestHeap heap{GetParam() + "-Xms2m -Xmx2m -Xmn1536k -XX:PromotedPadding=0"};
  EXPECT_GT(mutate(heap.mutator(), 2, 80'000), 0);
}

TEST_P(RandomMutation, KeepsTheGraphWithTinyBuffersAndPortableInstructions) {
  TestHeap heap{GetParam() +
                "-Xmx32m -Xmn2m -XX:YoungPLABSize=16 -XX:OldPLABSize=8 -XX:ParGCCardsPerStrideChunk=1 "
                "-XX:-UseTLAB -XX:-UseCPUExtensions -XX:MarkSweepDeadRatio=30"};
  EXPECT_EQ(mutate(heap.mutator(), 3, 60'000), 0);
}

TEST_P(RandomMutation, KeepsTheGraphBreadthFirstAboveAHeapBase) {
  TestHeap heap{GetParam() +
                "-Xmx32m -Xmn2m -XX:GCCopyOrder=breadth -XX:HeapBaseMinAddress=40g -XX:+UseVMThread "
                "-XX:GCDelayWindows=forwarding"};
  EXPECT_EQ(mutate(heap.mutator(), 4, 60'000), 0);
}

TEST_P(RandomMutation, KeepsTheGraphOfAlignedObjectsThroughFailuresInAChunkedEden) {
  const DescribedMachine machine{"numa:3 pu:1"};
  TestHeap heap{GetParam() +
                "-Xms2m -Xmx2m -Xmn1536k -XX:PromotedPadding=0 -XX:ObjectAlignmentInBytes=32 "
                "-XX:+UseNUMA -XX:+NUMAStats -XX:GCExecutor=tasks"};
  EXPECT_GT(mutate(heap.mutator(), 9, 60'000), 0);
}

TEST_P(RandomMutation, KeepsTheGraphsOfSeveralMutatorsOnSeveralNodes) {
  const DescribedMachine machine{"numa:3 pu:1"};
  TestHeap heap{GetParam() +
                "-Xmx32m -Xmn2m -XX:+UseNUMA -XX:GCExecutor=tbb -XX:+UseDynamicNumberOfGCThreads"};
  mutate_on_four_threads(heap);
}

TEST_P(RandomMutation, KeepsTheGraphsOfSeveralMutatorsOnEveryForcedPath) {
  TestHeap heap{
      GetParam() +
      "-Xmx32m -Xmn2m -XX:+ScavengeALot -XX:ScavengeALotInterval=5000 -XX:+PromotionFailureALot "
      "-XX:PromotionFailureALotCount=50 -XX:+G1EvacuationFailureALot -XX:+ParGCWorkQueueOverflowALot "
      "-XX:+CMSMarkStackOverflowALot -XX:+ZapUnusedHeapArea -XX:GCDelayWindows=all"};
  mutate_on_four_threads(heap);
}

TEST_P(RandomMutation, KeepsTheGraphsOfSeveralMutators) {
  TestHeap heap{GetParam() + "-Xmx32m -Xmn2m -XX:HeapBaseMinAddress=4g"};
  mutate_on_four_threads(heap);
}

class RandomResizing : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Collectors, RandomResizing,
                         testing::Values(kSerial, kParallel + "-XX:+UseAdaptiveGCBoundary ",
                                         kParallelSerialOld +
                                             "-XX:+UseAdaptiveGCBoundary -XX:SurvivorRatio=1 "),
                         name_after_flags);

TEST_P(RandomResizing, KeepsTheGraphThoughCommitsAndPromotionsFail) {
  for (const unsigned interval : {2, 3, 7}) {
    TestHeap heap{
        GetParam() +
        "-Xms1m -Xmx2m -XX:-VerifyBeforeGC -XX:+PromotionFailureALot -XX:PromotionFailureALotCount=20 "
        "-XX:+CommitFailureALot -XX:CommitFailureALotInterval=" +
        std::to_string(interval)};
    EXPECT_GT(mutate(heap.mutator(), interval, 60'000), 0);
  }
}

}  // namespace
}  // namespace gclab::test
