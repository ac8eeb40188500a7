// What identity hashes add to a run, and what old objects with hashes and finalizers add to a young pause.
#include "graphs.hpp"

namespace gclab::bench {
namespace {

constexpr std::array kCollectors{"serial", "parnew", "parallel", "cms", "g1"};

/// A heap with an array of small objects, each of which `treat` has seen. The first argument is the
/// collector.
template <class Treat, class Use>
void with_objects(benchmark::State& state, std::size_t count, Treat treat, Use use) {
  state.SetLabel(kCollectors.at(state.range(0)));
  Heap heap{builtin_collectors(),
            std::string{"-Xms256m -Xmx256m -Xmn16m -XX:GCCollector="} + kCollectors.at(state.range(0))};
  const RecordType type = heap.define_record(1, 2, 8_B);
  Mutator mutator{heap};
  ReferenceQueue queue{heap};
  const Local all{mutator, mutator.allocate_references(count)};
  for (std::size_t index = 0; index < count; ++index) {
    mutator.store(all, index, mutator.allocate(type));
    treat(mutator, queue, mutator.load(all, index));
  }
  mutator.collect();
  use(mutator);
}

void million_objects(benchmark::State& state) {
  const auto hash = [&](Mutator& mutator, ReferenceQueue& /*queue*/, Ref object) {
    if (state.range(1) != 0) mutator.identity_hash(object);
  };
  for ([[maybe_unused]] auto iteration : state) with_objects(state, 1'000'000, hash, [](Mutator&) {});
}
BENCHMARK(million_objects)->ArgNames({"gc", "hashed"})->ArgsProduct({{0, 1, 2, 3, 4}, {0, 1}})->UseRealTime();

void pause_over_finalizers(benchmark::State& state) {
  const auto track = [&](Mutator& mutator, ReferenceQueue& queue, Ref object) {
    if (state.range(2) == 0) return;
    mutator.identity_hash(object);
    queue.finalize(mutator, object);
  };
  with_objects(state, state.range(1), track, [&](Mutator& mutator) {
    const Local large{mutator, mutator.allocate_array<char>(4 << 20)};
    for ([[maybe_unused]] auto iteration : state) mutator.collect(Collection::kYoung);
  });
}
BENCHMARK(pause_over_finalizers)
    ->ArgNames({"gc", "old", "tracked"})
    ->ArgsProduct({{2, 4}, {100'000, 1'000'000}, {0, 1}})
    ->UseRealTime();

}  // namespace
}  // namespace gclab::bench
