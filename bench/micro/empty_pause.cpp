// What a young pause costs when almost nothing lives, and what idle mutators and unused memory add to that.
#include <latch>
#include <thread>

#include <fmt/format.h>

#include "graphs.hpp"

namespace gclab::bench {
namespace {

/// Threads that are attached to a heap and wait, as a server's do between requests.
class IdleMutators {
 public:
  IdleMutators(Heap& heap, std::ptrdiff_t count) : attached_{count} {
    while (count-- > 0) {
      threads_.emplace_back([this, &heap] {
        Mutator mutator{heap};
        const Local kept{mutator, mutator.allocate_references(1)};
        const BlockingRegion idle{mutator};
        attached_.count_down();
        dismissed_.wait();
      });
    }
    attached_.wait();
  }
  IdleMutators(const IdleMutators&) = delete;
  IdleMutators& operator=(const IdleMutators&) = delete;
  ~IdleMutators() { dismissed_.count_down(); }

 private:
  std::latch attached_;
  std::latch dismissed_{1};
  std::vector<std::jthread> threads_;
};

/// The time is what the mutator loses, so it includes reporting the pause. One worker.
void empty_pause(benchmark::State& state, std::string_view collector) {
  Heap heap{builtin_collectors(),
            fmt::format("-XX:+Use{0}GC -Xms{1}m -Xmx{1}m -Xmn8m -XX:ParallelGCThreads=1 "
                        "-XX:-UseAdaptiveSizePolicy",
                        collector, 32 + 1024 * state.range(0))};
  const IdleMutators idle{heap, state.range(1)};
  Mutator mutator{heap};
  const Local live{mutator, mutator.allocate_references(100)};
  for ([[maybe_unused]] auto iteration : state) {
    mutator.store(live, 0, mutator.allocate_references(1));
    state.SetIterationTime(seconds_for([&] { mutator.collect(Collection::kYoung); }));
  }
}

void with_little_and_much_unused(Benchmark* benchmark) {
  benchmark->ArgNames({"unused_gib", "idle_mutators"})->Args({0, 0})->Args({8, 0})->Args({0, 100});
  benchmark->UseManualTime()->Unit(benchmark::kMicrosecond);
}
BENCHMARK_CAPTURE(empty_pause, serial, "Serial")->Apply(with_little_and_much_unused);
BENCHMARK_CAPTURE(empty_pause, parnew, "ParNew")->Apply(with_little_and_much_unused);
BENCHMARK_CAPTURE(empty_pause, parallel, "Parallel")->Apply(with_little_and_much_unused);
BENCHMARK_CAPTURE(empty_pause, cms, "ConcMarkSweep")->Apply(with_little_and_much_unused);
BENCHMARK_CAPTURE(empty_pause, g1, "G1")->Apply(with_little_and_much_unused);

}  // namespace
}  // namespace gclab::bench
