// The generations as JDK 7 sizes them: it refuses flags that do not fit, young gives way to old, and a
// permanent generation lies beside the heap.
#include <algorithm>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/rules.hpp>

namespace gclab::sizing {
namespace {

void settle_flags(Plan& plan) {
  plan.max_new_size.raise_to(*plan.new_size, "NewSize");
  for (Setting* size : {&plan.new_size, &plan.max_new_size, &plan.old_size}) size->round_down(plan.grain);
  plan.heap.maximum.round_up(kHeapGrain);
  if (*plan.new_size < kYoungSpaces * plan.grain) {
    refuse("Too small new size specified",
           fmt::format("{}, and must be at least {}.", describe("It", plan.new_size),
                       spell(kYoungSpaces * plan.grain)));
  }
  check_ratios(plan, "Invalid heap ratio specified");
  fit_generation_flags(plan, 0);
}

void fit_max_new_size(Plan& plan) {
  const Size heap = *plan.heap.maximum;
  if (plan.max_new_size.is_default() || *plan.max_new_size < heap) return;
  plan.warnings.push_back(
      fmt::format("MaxNewSize ({}k) is equal to or greater than the entire heap ({}k).  A new generation "
                  "size of {}k will be used.",
                  *plan.max_new_size / kKiB, heap / kKiB, (heap - plan.grain) / kKiB));
  plan.max_new_size.cap_at(heap - plan.grain, "leave room for old");
}

void check_old_size_within(const Plan& plan, std::string_view which, const Setting& heap) {
  if (*plan.old_size <= *heap) return;
  refuse(fmt::format("OldSize conflicts with the {} heap size", which),
         fmt::format("{}, but {}. Lower OldSize or raise -Xms.",
                     describe("The old generation", plan.old_size), describe("the whole heap", heap)));
}

void apply_old_size(Plan& plan) {
  check_old_size_within(plan, "initial", plan.heap.initial);
  if (plan.parallel()) check_old_size_within(plan, "minimum", plan.heap.minimum);
  plan.old.minimum = plan.old.initial = plan.old_size;
  warn_of_old_size(plan);

  for (const auto bound : {&Range::minimum, &Range::initial}) {
    const Size heap = *(plan.heap.*bound);
    Setting& young = plan.young.*bound;
    if (const Size rest = heap - *plan.old_size; rest > 0) {
      young.cap_at(rest, "leave room for OldSize");
    } else if (rest == 0) {
      (plan.old.*bound).cap_at(whole_grains(heap - *young, plan.grain), "the heap less young");
    }
  }
  plan.young.minimum.cap_at(*plan.young.initial, "the initial size");
}

/// Parallel sizes its generations as the others do, and then rounds them to its own grain.
void round_for_parallel(Plan& plan) {
  const Size grain = wants_huge_pages(plan) ? kHugePage : kParallelGrain;
  for (const auto bound : {&Range::minimum, &Range::initial, &Range::maximum}) {
    (plan.young.*bound).round_up(grain);
    (plan.permanent.*bound).round_up(grain);
  }
  plan.young.initial.raise_to(std::min(4 * kMiB, *plan.young.maximum), "Parallel's least");
  plan.old.minimum.round_up(grain);
  for (Setting* size : {&plan.old.initial, &plan.old.maximum}) {
    size->round_down(grain);
    size->raise_to(*plan.old.minimum, "the minimum");
  }
  plan.grain = kParallelGrain;
}

void size_permanent(Plan& plan, Size heap_grain) {
  if (*plan.heap.initial > *plan.heap.maximum) {
    refuse("Incompatible initial and maximum heap sizes specified",
           fmt::format("Lower -Xms ({}) or raise -Xmx ({}).", spell(*plan.heap.initial),
                       spell(*plan.heap.maximum)));
  }
  auto& [minimum, initial, maximum] = plan.permanent;
  initial = Setting{plan.flags.perm_size};
  maximum = Setting{plan.flags.max_perm_size};
  maximum.raise_to(*initial, "PermSize");
  maximum.round_down(heap_grain);
  initial.round_down(plan.grain);
  initial.raise_to(plan.grain, spell(plan.grain));
  initial.cap_at(*maximum, "the maximum");
  minimum = initial;
  if (*initial < kMiB) {
    refuse("Too small initial permanent heap", describe("It", initial) + ", and must be at least 1m.");
  }
}

void settle_initial_heap(Plan& plan) {
  plan.heap.minimum.round_up(plan.grain);
  plan.heap.initial.round_up(plan.grain);
  check_heap_is_not_tiny(plan);
  if (*plan.heap.initial <= *plan.new_size) {
    refuse("Too small initial heap for new size specified",
           fmt::format("{}, and must exceed NewSize ({}).", describe("The initial heap", plan.heap.initial),
                       spell(*plan.new_size)));
  }
  check_minimum_within_maximum(plan);
  check_minimum_within_initial(plan);
}

}  // namespace

void settle_heap_jdk7(Plan& plan, Size heap_grain) {
  size_permanent(plan, heap_grain);
  plan.heap.maximum.round_up(heap_grain);
  settle_initial_heap(plan);
}

void size_generations_jdk7(Plan& plan) {
  size_permanent(plan, kHeapGrain);
  settle_flags(plan);
  settle_initial_heap(plan);
  fit_max_new_size(plan);
  size_young(plan);
  give_old_the_rest(plan);
  if (plan.old_size.given()) apply_old_size(plan);
  put_in_order(plan.old);
  if (plan.parallel()) round_for_parallel(plan);
}

}  // namespace gclab::sizing
