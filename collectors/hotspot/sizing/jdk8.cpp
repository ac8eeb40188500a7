// The generations as JDK 8 sizes them: it bends flags that do not fit, and old gives way to young.
#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/rules.hpp>

namespace gclab::sizing {
namespace {

/// Rounding counts as deriving, so an unaligned flag loses the standing of a given one.
void derive_aligned(Setting& size, Size aligned) {
  if (aligned != *size) size.derive(aligned, size.reason() + ", rounded");
}

void fit_max_new_size(Plan& plan) {
  Setting& maximum = plan.max_new_size;
  const Size heap = *plan.heap.maximum;
  if (*maximum < heap) return derive_aligned(maximum, whole_grains(*maximum, plan.grain));
  if (maximum.given()) {
    plan.warnings.push_back(
        fmt::format("MaxNewSize ({}k) is equal to or greater than the entire heap ({}k).  A new max "
                    "generation size of {}k will be used.",
                    *maximum / kKiB, heap / kKiB, (heap - plan.grain) / kKiB));
  }
  maximum.derive(heap - plan.grain, maximum.reason() + ", cut to leave room for old");
  if (*plan.new_size > *maximum) plan.new_size.derive(*maximum, maximum.reason());
}

void settle_flags(Plan& plan) {
  const Size least_young = kYoungSpaces * plan.grain;
  settle_heap_jdk8(plan, kHeapGrain);

  plan.new_size.round_down(plan.grain);
  plan.new_size.raise_to(least_young, "hold three spaces");
  if (!plan.max_new_size.is_default()) fit_max_new_size(plan);
  warn_of_new_size_above_maximum(plan);
  if (*plan.new_size > *plan.max_new_size) {
    plan.max_new_size.derive(*plan.new_size, "NewSize, which exceeds MaxNewSize");
  }
  check_ratios(plan, "Invalid young gen ratio specified");

  derive_aligned(plan.old_size, down(*plan.old_size, plan.grain));
  if (fit_generation_flags(plan, least_young)) {
    for (Setting* shrunk : {&plan.new_size, &plan.old_size}) shrunk->derive(**shrunk, shrunk->reason());
  }
}

void apply_old_size(Plan& plan) {
  Range& young = plan.young;
  Range& old = plan.old;
  old.minimum = old.initial = plan.old_size;
  old.minimum.cap_at(*plan.heap.minimum - *young.minimum, "the heap less young");
  warn_of_old_size(plan);

  const Size heap = *plan.heap.initial;
  if (*young.initial + *old.initial > heap)
    old.initial.cap_at(whole_grains(heap - *young.initial, plan.grain), "the heap less young");
}

}  // namespace

void settle_heap_jdk8(Plan& plan, Size heap_grain) {
  auto& [minimum, initial, maximum] = plan.heap;
  if (initial.given() && maximum.given() && *initial > *maximum) {
    refuse("Initial heap size set to a larger value than the maximum heap size",
           fmt::format("Lower -Xms ({}) or raise -Xmx ({}).", spell(*initial), spell(*maximum)));
  }
  check_minimum_within_maximum(plan);
  check_heap_is_not_tiny(plan);
  check_minimum_within_initial(plan);
  for (Setting* size : {&minimum, &initial, &maximum}) size->round_up(heap_grain);
}

void size_generations_jdk8(Plan& plan) {
  if (plan.parallel()) plan.grain = kParallelGrain;
  settle_flags(plan);
  // Huge pages need one each for eden, the survivors and old, and twice that to grow into.
  constexpr Size kPages = kYoungSpaces + 1;
  if (plan.parallel() && wants_huge_pages(plan) && *plan.heap.minimum >= kPages * kHugePage &&
      *plan.heap.maximum >= 2 * kPages * kHugePage) {
    plan.grain = kHugePage;
    settle_flags(plan);
  }

  size_young(plan);
  if (*plan.young.maximum > *plan.heap.maximum) {
    refuse("NewSize conflicts with MaxHeapSize",
           fmt::format("{}, but {}.", describe("The young generation", plan.young.maximum),
                       describe("the whole heap", plan.heap.maximum)));
  }
  give_old_the_rest(plan);
  if (plan.old_size.given()) apply_old_size(plan);
  put_in_order(plan.old);
}

}  // namespace gclab::sizing
