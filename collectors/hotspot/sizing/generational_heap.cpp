// The rules of a heap that is made of Generations, by its young one: DefNew, ParNew or PSScavenge.
#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/rules.hpp>

namespace gclab::sizing {
namespace {

void apply_parallel_defaults(Plan& plan) {
  for (Setting* ratio : {&plan.initial_survivor_ratio, &plan.min_survivor_ratio}) {
    if (plan.survivor_ratio.given() && !ratio->given()) {
      ratio->derive(*plan.survivor_ratio + 2, "given SurvivorRatio + 2");
    }
    ratio->raise_to(kYoungSpaces, "3");
  }
  if (!plan.resizes_adaptively) {
    for (const char* flag :
         {"MinHeapFreeRatio", "MaxHeapFreeRatio", "UseGCOverheadLimit", "GCTimeLimit", "GCHeapFreeLimit"})
      plan.collector.traits.ignores.emplace_back(flag);
    return;
  }
  if (!plan.min_heap_free_ratio.given()) plan.min_heap_free_ratio.derive(0, "left to the adaptive policy");
  if (!plan.max_heap_free_ratio.given()) plan.max_heap_free_ratio.derive(100, "left to the adaptive policy");
}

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

void size_spaces(Plan& plan) {
  const Range& young = plan.young;
  const bool resizes = plan.resizes_adaptively;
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

}  // namespace

void count_young_workers(Plan& plan) {
  const std::string& young = plan.collector.traits.young;
  if (plan.jdk7() && plan.parallel() && plan.workers.given() && *plan.workers == 0) {
    plan.warnings.emplace_back("ParallelGCThreads=0 leaves the Parallel collector no worker; using 1");
    plan.workers.raise_to(1, "1");
  } else if (plan.collector.has_plug_in_part()) {
    count_workers(plan);
  } else if (young == "DefNew") {
    plan.workers.derive(0, "DefNew works alone");
  } else {
    count_workers(plan, plan.parallel() ? "The Parallel GC" : fmt::format("The {} GC", young));
  }
}

void turn_off_adaptive_policy(Plan& plan, std::string_view culprit) {
  const Flag<bool>& flag = plan.flags.use_adaptive_size_policy;
  if (!std::exchange(plan.use_adaptive_size_policy, false) || !flag.request()) return;
  plan.warnings.push_back(fmt::format("disabling {}; it is incompatible with {}.", flag.name(), culprit));
  plan.unheeded.push_back(flag.argument());
}

void apply_young_defaults(Plan& plan) {
  plan.resizes_adaptively =
      plan.parallel() ? plan.use_adaptive_size_policy : stated(plan.flags.force_adaptive_size_policy);
  if (plan.parallel()) apply_parallel_defaults(plan);
  if (plan.resizes_adaptively) plan.min_survivor_ratio.raise_to(kYoungSpaces, "3");
  if (plan.collector.traits.young != "ParNew") return;
  turn_off_adaptive_policy(plan, "UseParNewGC");
  if (stated(plan.flags.always_tenure)) plan.max_tenuring_threshold.derive(0, "given AlwaysTenure");
}

void size_generations(Plan& plan) {
  plan.jdk7() ? size_generations_jdk7(plan) : size_generations_jdk8(plan);
  if (plan.parallel() && *plan.old.initial == 0) {
    refuse("Too small old generation", describe("It", plan.old.initial) + "; raise OldSize or -Xms.");
  }
  size_spaces(plan);
  for (const auto bound : {&Range::minimum, &Range::initial, &Range::maximum}) {
    const Size both = *(plan.young.*bound) + *(plan.old.*bound);
    Setting& heap = plan.heap.*bound;
    if (both != *heap) heap.derive(both, fmt::format("young + old, not the {} aimed for", spell(*heap)));
  }
}

void size_generational_heap(Plan& plan) {
  count_young_workers(plan);
  choose_heap_bounds(plan);
  apply_young_defaults(plan);
  size_generations(plan);
  plan.concurrent_workers.derive(0, "no concurrent phase");
}

}  // namespace gclab::sizing
