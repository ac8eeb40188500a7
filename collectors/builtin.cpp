// The one list of built-in collectors.
#include <gclab/collectors/builtin.hpp>
#include <gclab/collectors/hotspot/cms/cms_collector.hpp>
#include <gclab/collectors/hotspot/counters/counters.hpp>
#include <gclab/collectors/hotspot/g1/g1_collector.hpp>
#include <gclab/collectors/hotspot/generational/generational_collector.hpp>
#include <gclab/collectors/hotspot/generational/serial_mark_compact.hpp>
#include <gclab/collectors/hotspot/logs/counter_flags.hpp>
#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/collectors/hotspot/logs/logs.hpp>
#include <gclab/collectors/hotspot/parallel/parallel_compact.hpp>
#include <gclab/collectors/hotspot/parallel/parallel_policy.hpp>
#include <gclab/collectors/hotspot/parallel/ps_scavenge.hpp>
#include <gclab/collectors/hotspot/parnew/par_new.hpp>
#include <gclab/collectors/hotspot/serial/def_new.hpp>
#include <gclab/collectors/hotspot/serial/serial_policy.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/collectors/immix/immix.hpp>
#include <gclab/collectors/lxr/lxr.hpp>
#include <gclab/collectors/shenandoah/shenandoah.hpp>
#include <gclab/collectors/toolkit/concurrent/concurrent_flags.hpp>
#include <gclab/collectors/toolkit/kernel_flags.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/numa/placement.hpp>
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/simulation_flags.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab {
namespace {

LogStyle serial_log() { return {.title = "Serial", .sizes_after_failure = false}; }

LogStyle parnew_log() {
  return {.title = "ParNew",
          .young = {"ParNew", "par new generation"},
          .promotion_failed = " (promotion failed)"};
}

LogStyle parallel_log(const std::string& old_name) {
  return {.title = "Parallel",
          .layout = LogLayout::kFlat,
          .young = {"PSYoungGen", "PSYoungGen"},
          .old = {old_name, old_name},
          .permanent = {"PSPermGen", "PSPermGen"},
          .promotion_failed = "--"};
}

using FlagNames = std::vector<std::string>;

// clang-format off
CollectorTraits classic(const char* young, const char* old, LogStyle style, FlagNames heeds, FlagNames ignores) {
  return {.log_style = std::move(style), .has_permanent_generation = true, .maps_archives = true,
          .size = sizing::size_generational_heap, .heeds = std::move(heeds), .ignores = std::move(ignores),
          .young = young, .old = old};
}

CollectorTraits over_tenured(const char* young, LogStyle style, FlagNames heeds, FlagNames ignores) {
  ignores.insert(ignores.end(), {"InitialSurvivorRatio", "UseAdaptiveSizePolicy", "UseAdaptiveGCBoundary",
                                 "ScavengeBeforeFullGC", "UseGCOverheadLimit", "GCTimeLimit", "GCHeapFreeLimit"});
  return classic(young, "Tenured", std::move(style), std::move(heeds), std::move(ignores));
}

CollectorTraits under_ps_scavenge(const char* old, const char* logged_as, FlagNames ignores) {
  ignores.insert(ignores.end(), {"ForceAdaptiveSizePolicy", "TargetSurvivorRatio", "PretenureSizeThreshold",
                                 "ParGCCardsPerStrideChunk", "MaxPermHeapExpansion"});
  return classic("PSScavenge", old, parallel_log(logged_as), {"AlwaysTenure", "NeverTenure"}, std::move(ignores));
}
// clang-format on

void add_builtin_flags(FlagSet& flags) {
  add_sizing_flags(flags);
  flags.add<GenerationFlags>();
  flags.add<KernelFlags>();
  flags.add<ConcurrentFlags>();
  flags.add<NumaFlags>();
  flags.add<WorkerFlags>();
  flags.add<SimulationFlags>();
  flags.add<LogFlags>();
  flags.add<CounterFlags>();
}

std::vector<std::unique_ptr<EventSink>> open_logs_and_counters(const detail::ObserverSetup& setup) {
  const HeapContext& heap = setup.heap;
  LogStyle style = heap.traits().log_style;
  if (heap.sizes.collector != heap.sizes.built_as) style.title.clear();
  detail::PendingLogs logs{setup.heap, setup.options};
  std::unique_ptr<EventSink> counters = detail::open_counters(setup);
  std::vector<std::unique_ptr<EventSink>> sinks = std::move(logs).begin(style);
  if (counters) sinks.push_back(std::move(counters));
  return sinks;
}

void add_generations(Registry& registry) {
  registry.add<DefNew>("DefNew", "One thread copies, and an age table sets the tenuring threshold");
  registry.add<ParNew>("ParNew", "DefNew's decisions, with all workers copying");
  registry.add<PSScavenge>("PSScavenge", "All workers copy, and keep no age table");
  registry.add<SerialMarkCompact>("Tenured", "One thread compacts, under Serial's policy");
  registry.add<SerialMarkCompact>("PSMarkSweep", "One thread compacts, under Parallel's policy");
  registry.add<ParallelCompact>("ParallelCompact", "All workers compact, above a dense prefix");
  registry.add_factory<Old>("CMS", "Swept beside the mutators", [](Generations&) -> std::unique_ptr<Old> {
    throw ConfigError{"CMS brings a collector of its own, and cannot be made as a part of another"};
  });
}

void add_collectors(Registry& registry) {
  using Serial = GenerationalCollector<SerialPolicy>;
  using Parallel = GenerationalCollector<ParallelPolicy>;
  registry.add<Serial>(
      "serial", "One thread copies the young generation and compacts the heap",
      over_tenured("DefNew", serial_log(), {},
                   {"ParallelGCThreads", "Workers", "Simulated workers", "ParallelRefProcEnabled",
                    "YoungPLABSize", "OldPLABSize", "ResizePLAB", "ParGCCardsPerStrideChunk"}));
  registry.add<Serial>("parnew", "Serial's decisions, with all workers copying",
                       over_tenured("ParNew", parnew_log(), {"AlwaysTenure"}, {}));
  registry.add<Parallel>("parallel", "All workers copy and compact",
                         under_ps_scavenge("ParallelCompact", "ParOldGen", {"MarkSweepAlwaysCompactCount"}));
  registry.add<Parallel>("parallel-serial-old", "All workers copy; one thread compacts",
                         under_ps_scavenge("PSMarkSweep", "PSOldGen", {}));
  cms::add_to(registry, "cms");
  cms::add_to(registry, "DefNew+CMS", "serial");
  g1::add_to(registry, "g1");
  immix::add_to(registry, "immix");
  immix::add_sticky_to(registry, "sticky-immix");
  lxr::add_to(registry, "lxr");
  shenandoah::add_to(registry, "shenandoah");
}

}  // namespace

Registry builtin_collectors() {
  const auto size = [](const Registry& known, FlagSet& flags) {
    return size_heap(known, flags, this_machine(flags));
  };
  Registry registry{{.add_flags = add_builtin_flags,
                     .size = size,
                     .set_up = detail::set_up_placement,
                     .observe = open_logs_and_counters}};
  detail::add_worker_parts(registry);
  add_generations(registry);
  add_collectors(registry);
  return registry;
}

}  // namespace gclab
