// The object graphs that the kernels are timed on, and the memcpy that they are set beside.
#pragma once

#include <chrono>
#include <cstring>
#include <random>
#include <type_traits>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>

#include <gclab/gclab.hpp>

namespace gclab::bench {

enum class Links { kTree, kList, kRandom };

/// Far larger than a cache.
inline constexpr std::size_t kGraphNodes = 4'000'000;
inline constexpr Bytes kGraphSize = 24_B * kGraphNodes;

/// A binary tree in depth-first order, a list in address order, or a tree whose nodes are shuffled.
/// The heap must have room for it without collecting.
inline Ref make_graph(Mutator& mutator, Links links) {
  const RecordType type = mutator.heap().define_record<std::uint64_t>(1, 2);
  std::vector<Ref> nodes(kGraphNodes);
  for (Ref& node : nodes) node = mutator.allocate(type);
  if (links == Links::kRandom) std::shuffle(nodes.begin(), nodes.end(), std::mt19937_64{1});

  for (std::vector<std::span<Ref>> pending{nodes}; !pending.empty();) {
    const Ref parent = pending.back().front();
    const std::span<Ref> rest = pending.back().subspan(1);
    pending.pop_back();
    const std::size_t left = links == Links::kList ? 0 : rest.size() / 2;
    for (std::size_t slot = 0; const std::span<Ref> part : {rest.first(left), rest.subspan(left)}) {
      if (!part.empty()) mutator.store(parent, slot, pending.emplace_back(part).front());
      ++slot;
    }
  }
  return nodes.front();
}

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count();
}

/// Alternates `timed`, which returns its own seconds, with one thread's memcpy of a graph's bytes.
template <class Timed>
void compare_with_memcpy(benchmark::State& state, Timed timed) {
  const std::vector<char> from(kGraphSize.count, 1);
  std::vector<char> to(kGraphSize.count, 2);
  double ours = 0;
  double theirs = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const double seconds = timed();
    state.SetIterationTime(seconds);
    ours += seconds;
    theirs += seconds_for([&] { benchmark::DoNotOptimize(std::memcpy(to.data(), from.data(), to.size())); });
  }
  state.counters["times_memcpy"] = ours / theirs;
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kGraphNodes));
}

/// Its namespace differs among the library's versions.
using Benchmark = std::remove_pointer_t<decltype(benchmark::RegisterBenchmark(
    "", std::declval<void (*)(benchmark::State&)>()))>;

inline void with_one_and_two_workers(Benchmark* benchmark) {
  benchmark->ArgName("workers")->Arg(1)->Arg(2)->UseManualTime()->Unit(benchmark::kMillisecond);
}

/// The benchmark's argument is the number of workers.
inline HeapOptions options_for(const benchmark::State& state, const std::string& flags) {
  return {.flags = split_flags(flags + " -XX:+UseTransparentHugePages -XX:ParallelGCThreads=" +
                               std::to_string(state.range(0))),
          .pin_workers = true};
}

}  // namespace gclab::bench
