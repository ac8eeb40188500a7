// What the heap is cut into: eden and two survivors, or G1's regions.
#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/generation_sizes.hpp>

namespace gclab::sizing {
namespace {

constexpr Size kRegionsWanted = 2048;
constexpr Size kSmallestRegion = kMiB;
constexpr Size kLargestRegion = 32 * kMiB;

Setting survivor_of(const Plan& plan, const Setting& young, const Setting& divisor) {
  return {whole_grains(*young / *divisor, plan.grain),
          fmt::format("1/{} of young ({})", *divisor, divisor.reason())};
}

Setting eden_of(const Setting& young, Size survivor, std::string reason) {
  if (*young < 2 * survivor) {
    refuse("Too small new size specified",
           describe("The young generation", young) + ", which cannot hold two survivors.");
  }
  return {*young - 2 * survivor, std::move(reason)};
}

Setting region_size(const Plan& plan) {
  const Range& heap = plan.heap;
  Setting size{plan.flags.g1_heap_region_size};
  if (!size.given() && plan.jdk7()) {
    size.derive(*heap.minimum / kRegionsWanted, "1/2048 of the minimum heap");
  } else if (!size.given()) {
    size.derive((*heap.initial + *heap.maximum) / 2 / kRegionsWanted,
                "1/2048 of the mean of initial and largest heap");
  }
  size.raise_to(kSmallestRegion, spell(kSmallestRegion));
  size.cap_at(kLargestRegion, spell(kLargestRegion));
  size.cap_at(std::bit_floor(static_cast<std::uint64_t>(*size)), "a power of two");
  return size;
}

}  // namespace

void size_spaces(Plan& plan) {
  const Range& young = plan.young;
  const bool resizes = plan.resizes_adaptively();
  const Setting divisor = plan.parallel()
                              ? plan.initial_survivor_ratio
                              : Setting{*plan.survivor_ratio + 2, plan.survivor_ratio.reason() + " + 2"};
  plan.survivor_initial = survivor_of(plan, young.initial, divisor);
  plan.survivor_max = survivor_of(plan, young.maximum, resizes ? plan.min_survivor_ratio : divisor);
  plan.eden_initial = eden_of(young.initial, *plan.survivor_initial, "young less two survivors");
  plan.eden_max = resizes ? eden_of(young.maximum, plan.grain, "young, with the survivors at their smallest")
                          : eden_of(young.maximum, *plan.survivor_max, "young less two survivors");
  // Only JDK 7 gets here, and it does start with such a heap.
  if (*plan.eden_initial == 0) plan.warnings.emplace_back("the survivors leave no room for eden; raise -Xmn");
}

void size_regions(Plan& plan) {
  plan.region_size = region_size(plan);
  plan.grain = *plan.region_size;
  if (*plan.survivor_ratio < 1)
    refuse("Invalid survivor ratio specified", "SurvivorRatio must be at least 1.");

  const Size heap_grain = std::max(kHeapGrain, plan.grain);
  if (plan.jdk7()) {
    size_permanent_jdk7(plan, heap_grain);
    plan.heap.maximum.round_up(heap_grain);
    settle_heap_jdk7(plan);
  } else {
    settle_heap_jdk8(plan, heap_grain);
    warn_of_new_size_above_maximum(plan);
  }
  if (plan.new_ratio.given() && (plan.new_size.given() || plan.max_new_size.given())) {
    plan.warnings.emplace_back("-XX:NewSize and -XX:MaxNewSize override -XX:NewRatio");
  }
}

}  // namespace gclab::sizing
