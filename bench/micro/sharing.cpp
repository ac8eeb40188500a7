// What this machine charges for the things that -XX:GCExecutor=simulated has flags for. Each counter has the
// name of its flag. Choose the two CPUs with taskset: the costs are higher between packages.
#include <cstring>
#include <thread>

#include <benchmark/benchmark.h>

#include <gclab/core/os/waiting.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/topology.hpp>
#include <gclab/workers/detail/work_queue.hpp>

#include "graphs.hpp"

namespace gclab::bench {
namespace {

using Word = std::atomic<std::uint32_t>;

double nanos_now() {
  return std::chrono::duration<double, std::nano>{detail::Clock::now().time_since_epoch()}.count();
}

void await(const Word& word, std::uint32_t value) {
  while (word.load(std::memory_order_acquire) != value) continue;
}

/// Runs `first` and `second` for each of so many rounds, from 1, on the first and the last CPU.
void on_two_cpus(benchmark::State& state, std::uint32_t rounds, auto first, auto second) {
  const std::vector<unsigned> cpus = allowed_cpus();
  if (usable_cpu_count() < 2) return state.SetLabel("it needs two CPUs");
  const Topology topology = Topology::load();
  const auto repeat = [&](unsigned cpu, auto& body) {
    topology.pin(cpu);
    for (std::uint32_t round = 1; round <= rounds; ++round) body(round);
  };
  const std::jthread one{[&] { repeat(cpus.front(), first); }};
  const std::jthread other{[&] { repeat(cpus.back(), second); }};
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? 0 : values[values.size() / 2];
}

/// Two threads hand one line back and forth.
void line(benchmark::State& state) {
  constexpr std::uint32_t kRounds = 100'000;
  for ([[maybe_unused]] auto iteration : state) {
    alignas(64) Word turn{0};
    double start = 0;
    double end = 0;
    const auto pass = [&](std::uint32_t from) {
      for (std::uint32_t seen = from; !turn.compare_exchange_strong(seen, from + 1);) seen = from;
    };
    on_two_cpus(
        state, kRounds, [&](std::uint32_t round) { pass(2 * round - 2); },
        [&](std::uint32_t round) {
          pass(2 * round - 1);
          if (round == 1 || round == kRounds) (round == 1 ? start : end) = nanos_now();
        });
    state.counters["GCSimulatedLineNanos"] = (end - start) / (2 * kRounds);
  }
}

void steal(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const auto victim = std::make_unique<detail::WorkQueue>();
    const auto thief = std::make_unique<detail::WorkQueue>();
    alignas(64) Word offered{0};
    alignas(64) Word taken{0};
    std::vector<double> nanos;
    on_two_cpus(
        state, 20'000,
        [&](std::uint32_t round) {
          victim->share(Task{round});
          offered = round;
          await(taken, round);
        },
        [&](std::uint32_t round) {
          await(offered, round);
          const double before = nanos_now();
          const double start = nanos_now();
          thief->steal_from(*victim);
          nanos.push_back(nanos_now() - start - (start - before));
          thief->set_top(thief->base());
          taken = round;
        });
    state.counters["GCSimulatedStealNanos"] = median(nanos);
  }
}

/// The sleeper has had a millisecond, as between pauses, for its CPU to go idle.
void wake(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    alignas(64) Word called{0};
    alignas(64) Word answered{0};
    double start = 0;
    std::vector<double> waker;
    std::vector<double> sleeper;
    on_two_cpus(
        state, 200,
        [&](std::uint32_t round) {
          for (const double end = nanos_now() + 1e6; nanos_now() < end;) continue;
          start = nanos_now();
          called = round;
          detail::unpark_all(called);
          waker.push_back(nanos_now() - start);
          await(answered, round);
        },
        [&](std::uint32_t round) {
          while (called != round) detail::park(called, round - 1);
          sleeper.push_back(nanos_now() - start);
          answered = round;
        });
    state.counters["GCSimulatedWakerNanos"] = median(waker);
    state.counters["GCSimulatedWakeNanos"] = median(sleeper);
  }
}

/// All CPUs copy at once, each in memory of its own, and far more than the caches hold. Reads and writes
/// count.
void bandwidth(benchmark::State& state) {
  const Bytes size = std::max(512_MiB / static_cast<std::size_t>(state.threads()), 32_MiB);
  const std::vector<char> from(size.count, 1);
  std::vector<char> to(size.count);
  for ([[maybe_unused]] auto iteration : state) {
    std::memcpy(to.data(), from.data(), size.count);
    benchmark::DoNotOptimize(to.data());
  }
  state.counters["GCSimulatedBandwidth"] = {2 * real(size) * static_cast<double>(state.iterations()),
                                            benchmark::Counter::kIsRate, benchmark::Counter::kIs1024};
}

BENCHMARK(line)->Name("sharing/line")->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(steal)->Name("sharing/steal")->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(wake)->Name("sharing/wake")->Iterations(1)->Unit(benchmark::kMillisecond);
BENCHMARK(bandwidth)
    ->Name("sharing/bandwidth")
    ->Threads(static_cast<int>(usable_cpu_count()))
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace gclab::bench
