#include <algorithm>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/rules.hpp>
#include <gclab/core/flags/memory_flags.hpp>

namespace gclab::sizing {
namespace {

void check_minimum_within(const Plan& plan, std::string_view which, const Setting& bound) {
  if (*plan.heap.minimum <= *bound) return;
  refuse(fmt::format("Incompatible minimum and {} heap sizes specified", which),
         fmt::format("{}, but the {} {}.", describe("The minimum heap", plan.heap.minimum), which,
                     describe("heap", bound)));
}

/// Young's share of `heap` by NewRatio, and at least NewSize.
Setting young_share(const Plan& plan, const Setting& heap) {
  const Size parts = *plan.new_ratio + 1;
  Setting share{whole_grains(*heap / parts, plan.grain),
                fmt::format("1/{} of the heap ({} + 1)", parts, plan.new_ratio.reason())};
  share.raise_to(*plan.new_size, "NewSize");
  return share;
}

}  // namespace

std::string describe(std::string_view what, const Setting& size) {
  return fmt::format("{} is {} ({})", what, spell(*size), size.reason());
}

bool wants_huge_pages(const Plan& plan) {
  return plan.all_flags.get<MemoryFlags>().pages_wanted() != PageKind::kBase;
}

void check_heap_is_not_tiny(const Plan& plan) {
  const auto check = [](std::string_view which, const Setting& size) {
    if (*size >= kMiB) return;
    refuse(fmt::format("Too small {} heap", which),
           describe("It", size) + ", and must be at least 1m. A size without k, m or g counts bytes.");
  };
  check("initial", plan.heap.initial);
  check("minimum", plan.heap.minimum);
}

void check_minimum_within_maximum(const Plan& plan) {
  check_minimum_within(plan, "maximum", plan.heap.maximum);
}

void check_minimum_within_initial(const Plan& plan) {
  check_minimum_within(plan, "initial", plan.heap.initial);
}

void check_ratios(const Plan& plan, std::string_view message) {
  if (*plan.new_ratio < 1) refuse(message, "NewRatio must be at least 1.");
  if (*plan.survivor_ratio < 1) refuse(message, "SurvivorRatio must be at least 1.");
}

bool fit_generation_flags(Plan& plan, Size least_young) {
  Setting& heap = plan.heap.maximum;
  const Size both = *plan.new_size + *plan.old_size;
  if (both <= *heap) return false;
  if (!plan.flags.max_heap_size.request()) {
    heap.raise_to(up(both, kHeapGrain), "hold NewSize + OldSize");
    return false;
  }
  const double factor = static_cast<double>(*heap) / static_cast<double>(both);
  const auto young = static_cast<Size>(static_cast<double>(*plan.new_size) * factor);
  plan.new_size.cap_at(std::max(least_young, down(young, plan.grain)), "fit the heap beside OldSize");
  plan.old_size.set(*heap - *plan.new_size, "what NewSize leaves of the largest heap");
  return true;
}

void size_young(Plan& plan) {
  const Range& heap = plan.heap;
  Range& young = plan.young;
  young.maximum = plan.max_new_size.is_default() ? young_share(plan, heap.maximum) : plan.max_new_size;
  if (*heap.minimum == *heap.maximum) {
    young.minimum = young.initial = {*young.maximum, "the maximum, since the heap cannot grow"};
    return;
  }
  const bool starts_at_new_size = plan.jdk7() ? !plan.new_size.is_default() : plan.new_size.given();
  young.minimum = plan.new_size.is_default() ? young_share(plan, heap.minimum) : plan.new_size;
  young.initial = starts_at_new_size ? plan.new_size : young_share(plan, heap.initial);
  for (const auto bound : {&Range::minimum, &Range::initial, &Range::maximum}) {
    (young.*bound).cap_at(*(heap.*bound) - plan.grain, "leave room for old");
  }
  put_in_order(young);
}

void give_old_the_rest(Plan& plan) {
  for (const auto bound : {&Range::minimum, &Range::initial, &Range::maximum}) {
    plan.old.*bound = {*(plan.heap.*bound) - *(plan.young.*bound), "the heap less young"};
    (plan.old.*bound).raise_to(plan.grain, spell(plan.grain));
  }
}

void warn_of_old_size(Plan& plan) {
  if (*plan.old.minimum + *plan.young.minimum + plan.grain < *plan.heap.minimum) {
    plan.warnings.push_back(fmt::format(
        "Inconsistency between minimum heap size and minimum generation sizes: using minimum heap = {}",
        *plan.heap.minimum));
  }
  if (*plan.old_size > *plan.old.maximum) {
    plan.warnings.push_back(
        fmt::format("Inconsistency between maximum heap size and maximum generation sizes: using maximum "
                    "heap = {} -XX:OldSize flag is being ignored",
                    *plan.heap.maximum));
  }
}

void warn_of_new_size_above_maximum(Plan& plan) {
  if (!plan.max_new_size.given() || *plan.new_size <= *plan.max_new_size) return;
  plan.warnings.push_back(fmt::format(
      "NewSize ({0}k) is greater than the MaxNewSize ({1}k). A new max generation size of {0}k will be used.",
      *plan.new_size / kKiB, *plan.max_new_size / kKiB));
}

void put_in_order(Range& range) {
  range.minimum.cap_at(*range.maximum, "the maximum");
  range.initial.cap_at(*range.maximum, "the maximum");
  range.initial.raise_to(*range.minimum, "the minimum");
}

}  // namespace gclab::sizing
