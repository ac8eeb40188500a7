// The copying kernel, through whole young collections of the Parallel collector.
#include "graphs.hpp"

namespace gclab::bench {
namespace {

/// From eden to a survivor space. The graph is built anew each time, since copying sorts it.
void copy(benchmark::State& state, Links links) {
  Heap heap{builtin_collectors(), options_for(state,
                                              "-XX:+UseParallelGC -Xms512m -Xmx512m -Xmn384m "
                                              "-XX:SurvivorRatio=1 -XX:+AlwaysPreTouch")};
  Mutator mutator{heap};
  compare_with_memcpy(state, [&] {
    mutator.collect(Collection::kYoung);
    const Local graph{mutator, make_graph(mutator, links)};
    return seconds_for([&] { mutator.collect(Collection::kYoung); });
  });
}
BENCHMARK_CAPTURE(copy, tree, Links::kTree)->Apply(with_one_and_two_workers);
BENCHMARK_CAPTURE(copy, list, Links::kList)->Apply(with_one_and_two_workers);
BENCHMARK_CAPTURE(copy, random, Links::kRandom)->Apply(with_one_and_two_workers);

/// An old array of 256 MiB in which every `period`-th card holds one young reference. Items are cards.
void card_scan(benchmark::State& state, std::size_t period) {
  constexpr std::size_t kCards = 256_MiB / kCardSize;
  Heap heap{builtin_collectors(),
            options_for(state, "-XX:+UseParallelGC -Xms320m -Xmx320m -Xmn8m -XX:+NeverTenure")};
  Mutator mutator{heap};
  const std::size_t slots_per_card = kCardSize / heap.reference_size();
  const Local array{mutator, mutator.allocate_references(kCards * slots_per_card)};
  const Ref young = mutator.allocate_references(1);
  for (std::size_t card = 0; card < kCards; card += period)
    mutator.store(array, card * slots_per_card, young);
  for ([[maybe_unused]] auto iteration : state) {
    state.SetIterationTime(seconds_for([&] { mutator.collect(Collection::kYoung); }));
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(kCards));
}
BENCHMARK_CAPTURE(card_scan, all_dirty, 1)->Apply(with_one_and_two_workers);
BENCHMARK_CAPTURE(card_scan, one_in_64, 64)->Apply(with_one_and_two_workers);
BENCHMARK_CAPTURE(card_scan, one_in_65536, 65536)->Apply(with_one_and_two_workers);

}  // namespace
}  // namespace gclab::bench
