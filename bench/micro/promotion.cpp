// Promotion under CMS beside a large array, at sizes on either side of a power of two. JDK 8's young pauses
// there differ about a hundredfold, as it looks for the start of a huge free block.
#include "graphs.hpp"

namespace gclab::bench {
namespace {

/// Whether the small objects go behind the array, or into the free block that it leaves.
enum class Array { kLive, kSwept };

/// The young pauses that promote 24 MiB of small objects, each of which an older one refers to.
double young_seconds(const benchmark::State& state, std::size_t array_mib, Array array) {
  const std::string heap_size = array_mib < 100 ? "400m" : "1500m";
  Heap heap{builtin_collectors(),
            options_for(state,
                        "-XX:+UseConcMarkSweepGC -Xmn16m -XX:MaxTenuringThreshold=0 -XX:+AlwaysPreTouch "
                        "-XX:+ExplicitGCInvokesConcurrent -XX:+UseCMSInitiatingOccupancyOnly -Xms" +
                            heap_size + " -Xmx" + heap_size)};
  const RecordType node = heap.define_record<std::uint64_t>(1, 2);
  Mutator mutator{heap};
  Local large{mutator, mutator.allocate_array<char>(array_mib << 20)};
  const Local head{mutator, mutator.allocate(node)};
  if (array == Array::kSwept) large.set(Ref{});
  mutator.collect(Collection::kFull);

  Local tail{mutator, head.get()};
  double seconds = 0;
  for (int round = 0; round < 24; ++round) {
    for (Bytes made; made < 1_MiB; made += node.size()) {
      mutator.store(tail, 0, mutator.allocate(node));
      tail.set(mutator.load(tail, 0));
    }
    seconds += seconds_for([&] { mutator.collect(Collection::kYoung); });
  }
  return seconds;
}

void promote_by_array(benchmark::State& state, std::size_t around_mib, Array array) {
  double below = 0;
  double above = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double seconds = young_seconds(state, around_mib - 1, array);
    state.SetIterationTime(seconds);
    below += seconds;
    above += young_seconds(state, around_mib + 1, array);
  }
  state.counters["smaller_over_larger"] = below / above;
}

void a_few_times(Benchmark* benchmark) {
  benchmark->ArgName("workers")->Arg(2)->UseManualTime()->Unit(benchmark::kMillisecond)->Iterations(3);
}
BENCHMARK_CAPTURE(promote_by_array, live_31_and_33_mib, 32, Array::kLive)->Apply(a_few_times);
BENCHMARK_CAPTURE(promote_by_array, swept_31_and_33_mib, 32, Array::kSwept)->Apply(a_few_times);
BENCHMARK_CAPTURE(promote_by_array, live_511_and_513_mib, 512, Array::kLive)->Apply(a_few_times);
BENCHMARK_CAPTURE(promote_by_array, swept_511_and_513_mib, 512, Array::kSwept)->Apply(a_few_times);

}  // namespace
}  // namespace gclab::bench
