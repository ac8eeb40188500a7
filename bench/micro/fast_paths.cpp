// What a mutator or a worker pays for each object or task: allocation, the barrier and the deque.
#include <benchmark/benchmark.h>

#include <gclab/core/os/waiting.hpp>
#include <gclab/gclab.hpp>
#include <gclab/workers/detail/deque.hpp>

namespace gclab::bench {
namespace {

constexpr std::string_view kFlags =
    "-XX:+UseSerialGC -Xms256m -Xmx256m -Xmn128m -XX:+AlwaysPreTouch -XX:+UseTransparentHugePages";

/// With zeroing, TLAB refills and the collections of an empty heap. The argument is the object's size.
void allocation(benchmark::State& state) {
  Heap heap{builtin_collectors(), kFlags};
  const RecordType type = heap.define_record(1, 0, 1_B * state.range(0) - kWord);
  Mutator mutator{heap};
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(mutator.allocate(type));
  state.SetBytesProcessed(state.iterations() * state.range(0));
}
BENCHMARK(allocation)->ArgName("bytes")->Arg(24)->Arg(256);

/// Stores of a young object. Only those into an old array dirty a card.
void barrier(benchmark::State& state, bool into_old) {
  constexpr std::size_t kSlots = 4096;
  Heap heap{builtin_collectors(), kFlags};
  Mutator mutator{heap};
  const Local array{mutator, mutator.allocate_references(kSlots)};
  if (into_old) mutator.collect();
  const Ref value = mutator.allocate_references(1);
  const Ref holder = array.get();
  while (state.KeepRunningBatch(kSlots)) {
    for (std::size_t slot = 0; slot < kSlots; ++slot) mutator.store(holder, slot, value);
  }
}
BENCHMARK_CAPTURE(barrier, young_to_young, false);
BENCHMARK_CAPTURE(barrier, old_to_young, true);

/// Independent loads from an array in the cache, while no cycle runs.
void load(benchmark::State& state, const std::string& collector) {
  constexpr std::size_t kSlots = 4096;
  Heap heap{builtin_collectors(), "-Xms256m -Xmx256m -XX:GCCollector=" + collector};
  Mutator mutator{heap};
  const Ref array = mutator.allocate_references(kSlots);
  for (std::size_t slot = 0; slot < kSlots; ++slot) mutator.store(array, slot, array);
  while (state.KeepRunningBatch(kSlots)) {
    for (std::size_t slot = 0; slot < kSlots; ++slot) benchmark::DoNotOptimize(mutator.load(array, slot));
  }
}
BENCHMARK_CAPTURE(load, serial, "serial");
BENCHMARK_CAPTURE(load, shenandoah, "shenandoah");

/// A push and the removal of that task, without contention.
void deque(benchmark::State& state, bool stolen) {
  constexpr std::int64_t kTasks = 1024;
  detail::Deque<kTasks> tasks;
  while (state.KeepRunningBatch(kTasks)) {
    for (std::int64_t task = 0; task < kTasks; ++task) tasks.push(task);
    for (std::int64_t task = 0; task < kTasks; ++task)
      benchmark::DoNotOptimize(stolen ? tasks.steal() : tasks.pop());
  }
}
BENCHMARK_CAPTURE(deque, push_and_pop, false);
BENCHMARK_CAPTURE(deque, push_and_steal, true);

}  // namespace
}  // namespace gclab::bench
