// The defaults that change with the collector.
#include <algorithm>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/sizing/plan.hpp>

namespace gclab::sizing {
namespace {

void apply_parallel_defaults(Plan& plan) {
  for (Setting* ratio : {&plan.initial_survivor_ratio, &plan.min_survivor_ratio}) {
    if (plan.survivor_ratio.given() && !ratio->given()) {
      ratio->derive(*plan.survivor_ratio + 2, "given SurvivorRatio + 2");
    }
    ratio->raise_to(kYoungSpaces, "3");
  }
  if (!plan.adaptive) return;
  if (!plan.min_heap_free_ratio.given()) plan.min_heap_free_ratio.derive(0, "left to the adaptive policy");
  if (!plan.max_heap_free_ratio.given()) plan.max_heap_free_ratio.derive(100, "left to the adaptive policy");
}

void turn_off_adaptive_policy(Plan& plan, std::string_view culprit) {
  if (plan.flags.use_adaptive_size_policy.request() == true) {
    plan.warnings.push_back(
        fmt::format("disabling UseAdaptiveSizePolicy; it is incompatible with {}.", culprit));
  }
  plan.adaptive = false;
}

/// CMS keeps young pauses short by giving each worker a fixed amount of young generation.
void tie_young_to_workers(Plan& plan) {
  const Size heap = down(*plan.heap.maximum, kHeapGrain);
  const Size per_worker = stated(plan.flags.cms_young_gen_per_worker).count;
  Setting wanted{down(per_worker * std::max<Size>(*plan.workers, 1) * 13 / 10, 8),
                 "1.3 x CMSYoungGenPerWorker for each worker"};
  wanted.cap_at(heap / 3, "a third of the heap");
  wanted.set(up(*wanted, 4 * kKiB), wanted.reason());

  plan.max_new_size = wanted;
  if (plan.new_size.given()) plan.max_new_size.raise_to(*plan.new_size, "NewSize");
  const Size young = plan.new_size.given() ? *plan.new_size : *wanted;
  if (heap <= young || *plan.heap.minimum <= young) return;
  if (!plan.new_size.given()) plan.new_size = wanted;
  if (!plan.old_size.given()) plan.old_size.derive(std::min(2 * young, heap - young), "twice NewSize");
}

void apply_cms_defaults(Plan& plan) {
  if (!plan.max_new_size.given() && !plan.new_ratio.given()) tie_young_to_workers(plan);
  if (plan.survivor_ratio.given()) return;
  if (plan.max_tenuring_threshold.is_default()) plan.max_tenuring_threshold.derive(6, "default under CMS");
  if (*plan.max_tenuring_threshold == 0) {
    plan.survivor_ratio.derive(1024, "CMS's SurvivorRatio when nothing ages");
  }
}

}  // namespace

void apply_collector_defaults(Plan& plan) {
  const bool cms = plan.collector.old == Old::kCms;
  const bool par_new = plan.collector.young == Young::kParNew;
  if (plan.parallel()) apply_parallel_defaults(plan);
  if (plan.resizes_adaptively()) plan.min_survivor_ratio.raise_to(kYoungSpaces, "3");
  if (cms || par_new) turn_off_adaptive_policy(plan, cms ? "UseConcMarkSweepGC" : "UseParNewGC");
  if (par_new && stated(plan.flags.always_tenure))
    plan.max_tenuring_threshold.derive(0, "given AlwaysTenure");
  if (cms) apply_cms_defaults(plan);
}

}  // namespace gclab::sizing
