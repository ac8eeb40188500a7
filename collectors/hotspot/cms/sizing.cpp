// CMS's defaults for the young generation, and its thread counts.
#include "cms_collector.hpp"

namespace gclab::cms {
namespace {

using sizing::Plan;
using sizing::Setting;
using sizing::Size;

/// CMS keeps young pauses short by giving each worker a fixed amount of young generation.
void tie_young_to_workers(Plan& plan, Size per_worker) {
  const Size heap = sizing::down(*plan.heap.maximum, sizing::kHeapGrain);
  Setting wanted{sizing::down(per_worker * std::max<Size>(*plan.workers, 1) * 13 / 10, 8),
                 "1.3 x CMSYoungGenPerWorker for each worker"};
  wanted.cap_at(heap / 3, "a third of the heap");
  wanted.set(sizing::up(*wanted, 4 * sizing::kKiB), wanted.reason());

  plan.max_new_size = wanted;
  if (plan.new_size.given()) plan.max_new_size.raise_to(*plan.new_size, "NewSize");
  const Size young = plan.new_size.given() ? *plan.new_size : *wanted;
  if (heap <= young || *plan.heap.minimum <= young) return;
  if (!plan.new_size.given()) plan.new_size = wanted;
  if (!plan.old_size.given()) plan.old_size.derive(std::min(2 * young, heap - young), "twice NewSize");
}

void apply_defaults(Plan& plan, const CmsFlags& flags) {
  if (!plan.max_new_size.given() && !plan.new_ratio.given())
    tie_young_to_workers(plan, sizing::stated(flags.young_per_worker).count);
  if (plan.survivor_ratio.given()) return;
  if (plan.max_tenuring_threshold.is_default()) plan.max_tenuring_threshold.derive(6, "default under CMS");
  if (*plan.max_tenuring_threshold == 0) {
    plan.survivor_ratio.derive(1024, "CMS's SurvivorRatio when nothing ages");
  }
}

void count_concurrent_workers(Plan& plan, const CmsFlags& flags) {
  Setting& count = plan.concurrent_workers;
  if (!count.given()) count.derive((*plan.workers + 3) / 4, "a quarter of ParallelGCThreads, rounded up");
  if (*count == 1) count.derive(0, count.reason() + "; the CMS thread itself does the work of one");
  if (!sizing::stated(flags.concurrent_workers)) count.derive(0, "given -XX:-CMSConcurrentMTEnabled");
}

}  // namespace

void size_heap(Plan& plan) {
  const CmsFlags& flags = plan.all_flags.get<CmsFlags>();
  // Beside DefNew, the cycle has a use for the workers that the flag asks for.
  if (plan.collector.young_name != "DefNew" || !plan.workers.given()) count_young_workers(plan);
  choose_heap_bounds(plan);
  turn_off_adaptive_policy(plan, "UseConcMarkSweepGC");
  apply_young_defaults(plan);
  apply_defaults(plan, flags);
  size_generations(plan);
  count_concurrent_workers(plan, flags);
}

}  // namespace gclab::cms
