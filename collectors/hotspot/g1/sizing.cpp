// G1's rules for its regions and threads.
#include <bit>

#include "g1_collector.hpp"

namespace gclab::g1 {
namespace {

using sizing::Plan;
using sizing::Setting;
using sizing::Size;

constexpr Size kRegionsWanted = 2048;
constexpr Size kSmallestRegion = sizing::kMiB;
constexpr Size kLargestRegion = 32 * sizing::kMiB;

Setting region_size(const Plan& plan, const Flag<Bytes>& flag) {
  const sizing::Range& heap = plan.heap;
  Setting size{flag};
  if (!size.given() && plan.jdk7()) {
    size.derive(*heap.minimum / kRegionsWanted, "1/2048 of the minimum heap");
  } else if (!size.given()) {
    size.derive((*heap.initial + *heap.maximum) / 2 / kRegionsWanted,
                "1/2048 of the mean of initial and largest heap");
  }
  size.raise_to(kSmallestRegion, sizing::spell(kSmallestRegion));
  size.cap_at(kLargestRegion, sizing::spell(kLargestRegion));
  size.cap_at(std::bit_floor(static_cast<std::uint64_t>(*size)), "a power of two");
  return size;
}

void size_regions(Plan& plan) {
  Flag<Bytes>& flag = plan.all_flags.get<G1Flags>().region_size;
  plan.region_size = region_size(plan, flag);
  plan.grain = *plan.region_size;
  sizing::publish(flag, plan.grain);
  if (*plan.survivor_ratio < 1)
    sizing::refuse("Invalid survivor ratio specified", "SurvivorRatio must be at least 1.");

  const Size heap_grain = std::max(sizing::kHeapGrain, plan.grain);
  if (plan.jdk7()) {
    settle_heap_jdk7(plan, heap_grain);
  } else {
    settle_heap_jdk8(plan, heap_grain);
    warn_of_new_size_above_maximum(plan);
  }
  if (plan.new_ratio.given() && (plan.new_size.given() || plan.max_new_size.given())) {
    plan.warnings.emplace_back("-XX:NewSize and -XX:MaxNewSize override -XX:NewRatio");
  }
}

void count_marking_workers(Plan& plan) {
  Setting& count = plan.concurrent_workers;
  const Size workers = *plan.workers;
  if (*count == 0 && workers > 0) {
    count.derive((workers + 2) / 4, "a quarter of ParallelGCThreads, rounded");
    count.raise_to(1, "1");
  }
  if (*count <= workers) return;
  const auto number = [](Size value) { return std::to_string(static_cast<std::uint64_t>(value)); };
  sizing::refuse(
      plan.jdk7() ? "Can't have more ConcGCThreads than ParallelGCThreads."
                  : "Could not create/initialize ConcurrentMark",
      "ConcGCThreads (" + number(*count) + ") must not exceed ParallelGCThreads (" + number(workers) + ").");
}

}  // namespace

void size_heap(Plan& plan) {
  // JDK 7's G1 can do without workers.
  if (!plan.jdk7() || !plan.workers.given()) count_workers(plan, "The flag -XX:+UseG1GC");
  choose_heap_bounds(plan, /*guard=*/kLargestRegion);
  size_regions(plan);
  count_marking_workers(plan);
}

}  // namespace gclab::g1
