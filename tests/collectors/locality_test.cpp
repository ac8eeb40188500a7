// The kernels have loops of their own for objects that lie together, and for those that lie scattered. Each
// must visit every reachable object once.
#include <map>
#include <numeric>
#include <random>

#include "support/test_heap.hpp"

namespace gclab::test {
namespace {

/// Numbered records of many sizes, whose slots lead at most `reach` records away.
class Neighbourhood {
 public:
  static constexpr std::int64_t kRecords = 30'000;

  Neighbourhood(TestHeap& heap, std::int64_t reach, unsigned seed) : mutator_{heap.mutator()}, random_{seed} {
    // The last few lie around the largest that a run takes, with slots of either width.
    for (const std::size_t slots : {0, 1, 1, 2, 2, 2, 3, 4, 5, 8, 9, 29, 30, 58, 59})
      types_.push_back(heap.heap().define_record<std::int64_t>(static_cast<Tag>(types_.size()), slots));

    const Local all{mutator_, mutator_.allocate_references(kRecords)};
    for (std::int64_t number = 0; number < kRecords; ++number) {
      // Survivors then differ in age from their neighbours.
      if (number == kRecords / 3) heap.collect_young();
      mutator_.store(all, number, new_record(number));
    }
    for (std::int64_t number = 0; number < kRecords; ++number) link(all.get(), number, reach);
    roots_.set(mutator_.allocate_references(kRecords / kRootSpacing));
    for (std::int64_t root = 0; root < kRecords / kRootSpacing; ++root)
      mutator_.store(roots_, root, mutator_.load(all, root * kRootSpacing));
  }

  /// Walks the heap beside the model, and returns how many objects are reachable.
  std::size_t check() const {
    std::map<std::int64_t, Ref> seen;
    std::vector<std::pair<std::int64_t, Ref>> pending;
    pending.reserve(kRecords);
    for (std::int64_t root = 0; root < kRecords / kRootSpacing; ++root)
      pending.emplace_back(root * kRootSpacing, mutator_.load(roots_, root));
    std::size_t wrong = 0;
    while (!pending.empty()) {
      const auto [number, record] = pending.back();
      pending.pop_back();
      if (number < 0 || !seen.emplace(number, record).second) {
        wrong += record == (number < 0 ? Ref{} : seen[number]) ? 0 : 1;
        continue;
      }
      wrong += Mutator::data(record, types_[header_of(record).tag()]) == number ? 0 : 1;
      for (std::size_t slot = 0; slot < targets_[number].size(); ++slot)
        pending.emplace_back(targets_[number][slot], mutator_.load(record, slot));
    }
    EXPECT_EQ(wrong, 0);
    return seen.size() + 1;
  }

 private:
  static constexpr std::int64_t kRootSpacing = 100;

  Ref new_record(std::int64_t number) {
    const auto& type = types_[random_() % (random_() % 8 == 0 ? types_.size() : 7)];
    const Ref record = mutator_.allocate(type);
    Mutator::data(record, type) = number;
    if (random_() % 200 == 0) mutator_.identity_hash(record);
    return record;
  }

  void link(Ref all, std::int64_t number, std::int64_t reach) {
    const Ref record = mutator_.load(all, number);
    for (std::int64_t& target : targets_.emplace_back(mutator_.reference_count(record), -1)) {
      if (random_() % 4 == 0) continue;
      target = (number + kRecords - reach + static_cast<std::int64_t>(random_() % (2 * reach))) % kRecords;
      mutator_.store(record, &target - targets_.back().data(), mutator_.load(all, target));
    }
  }

  Mutator& mutator_;
  std::mt19937 random_;
  std::vector<Record<std::int64_t>> types_;
  std::vector<std::vector<std::int64_t>> targets_;  ///< By record and slot; -1 for null.
  Global roots_{mutator_.heap()};
};

std::size_t visited(const CollectionEvent& collection) {
  return std::transform_reduce(collection.workers.begin(), collection.workers.end(), std::size_t{0},
                               std::plus{}, [](const WorkerFigures& worker) { return worker.objects; });
}

class Locality : public testing::TestWithParam<std::string> {};

TEST_P(Locality, LeavesTheGraphAsItWasAndCountsEachObjectOnce) {
  for (const std::int64_t reach : {std::int64_t{8}, std::int64_t{300}, Neighbourhood::kRecords / 2}) {
    SCOPED_TRACE(reach);
    TestHeap heap{"-Xms48m -Xmx48m -Xmn32m -XX:SurvivorRatio=2 -XX:MaxTenuringThreshold=2 " + GetParam()};
    const Neighbourhood graph{heap, reach, static_cast<unsigned>(reach)};
    const std::size_t reachable = graph.check();
    ASSERT_GT(reachable, Neighbourhood::kRecords / 10);

    // The first promotes nothing, the second the older records, and the third the rest.
    for (int round = 0; round < 3; ++round) {
      heap.collect_young();
      if (round == 0) {
        EXPECT_EQ(visited(heap.last()), reachable);
      }
      EXPECT_EQ(graph.check(), reachable);
    }
    for (int round = 0; round < 2; ++round) {
      heap.collect_full();
      EXPECT_EQ(visited(heap.last()), reachable);
      EXPECT_EQ(graph.check(), reachable);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    Collectors, Locality,
    testing::Values(kSerial, kSerial + "-XX:-UseCompressedOops", kSerial + "-XX:-UseCPUExtensions",
                    kParallel +
                        "-XX:-UseAdaptiveSizePolicy -XX:InitialTenuringThreshold=2 -XX:-ScavengeBeforeFullGC",
                    "-XX:+UseG1GC -XX:ParallelGCThreads=2"),
    name_after_flags);

}  // namespace
}  // namespace gclab::test
