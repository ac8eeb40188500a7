// Applies the sizing rules in HotSpot's order, since the first refusal wins, and hands out the result.
#include <bit>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/collectors/hotspot/sizing/adaptive_flags.hpp>
#include <gclab/collectors/hotspot/sizing/inert_flags.hpp>
#include <gclab/collectors/hotspot/sizing/plan.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/os/page_sizes.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/detail/cgroup.hpp>

namespace gclab {
namespace sizing {
namespace {

constexpr Size kLargestHeap = 4096 * kGiB;
constexpr Size kOldestAge = 15;

void check_free_ratios(const Plan& plan) {
  for (const auto* ratio : {&plan.flags.min_heap_free_ratio, &plan.flags.max_heap_free_ratio}) {
    if (stated(*ratio) > 100) throw ConfigError{ratio->name() + " must have a value between 0 and 100"};
  }
  if (*plan.min_heap_free_ratio <= *plan.max_heap_free_ratio) return;
  throw ConfigError{fmt::format("MinHeapFreeRatio ({}) must be less than or equal to MaxHeapFreeRatio ({})",
                                *plan.min_heap_free_ratio, *plan.max_heap_free_ratio)};
}

void check_object_alignment(const Plan& plan) {
  const unsigned alignment = stated(plan.flags.object_alignment);
  const auto require = [&](bool holds, std::string_view rule) {
    if (!holds) throw ConfigError{fmt::format("error: ObjectAlignmentInBytes={} must {}", alignment, rule)};
  };
  require(std::has_single_bit(alignment), "be power of 2");
  require(alignment >= 8, "be greater or equal 8");
  require(alignment <= 256, "not be greater than 256");
}

void check_tenuring_threshold(const Plan& plan) {
  if (plan.jdk7() || *plan.max_tenuring_threshold <= kOldestAge) return;
  throw ConfigError{fmt::format("MaxTenuringThreshold of {} is invalid; must be between 0 and {}",
                                *plan.max_tenuring_threshold, kOldestAge)};
}

void check_limit(std::string_view what, const Setting& size) {
  if (*size <= kLargestHeap) return;
  refuse(fmt::format("Too large {}", what),
         fmt::format("{}, and gclab allows at most {}.", describe("It", size), spell(kLargestHeap)));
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

void apply_rules(Plan& plan) {
  check_free_ratios(plan);
  plan.collector = choose_collector(plan);
  check_object_alignment(plan);
  check_tenuring_threshold(plan);
  count_workers(plan);
  choose_reference_width(plan);
  choose_heap_bounds(plan);
  apply_collector_defaults(plan);
  if (plan.collector.young == Young::kPlugIn) {
    settle_heap_jdk8(plan, kHeapGrain);
  } else if (plan.collector.young == Young::kG1) {
    size_regions(plan);
  } else {
    size_generations(plan);
  }
  confirm_reference_width(plan);
  count_concurrent_workers(plan);
  check_limit("maximum heap", plan.heap.maximum);
  check_limit("permanent generation", plan.permanent.maximum);
  check_limit("heap and permanent generation", {*plan.heap.maximum + *plan.permanent.maximum, "their sum"});
}

void note_idle_goals(Plan& plan, const AdaptiveFlags& flags) {
  if (!plan.generational()) return;
  if (*flags.moves_boundary && !plan.parallel())
    plan.warnings.emplace_back("-XX:+UseAdaptiveGCBoundary has no effect: it needs PSScavenge");
  for (const auto* goal : {&flags.pause_goal_ms, &flags.young_pause_goal_ms, &flags.time_ratio}) {
    if (!goal->given() || plan.resizes_adaptively()) continue;
    plan.warnings.push_back(fmt::format("-XX:{}={} has no effect: it needs -XX:+{}AdaptiveSizePolicy",
                                        goal->name(), **goal, plan.parallel() ? "Use" : "Force"));
  }
}

Bytes bytes(const Setting& size) { return {static_cast<std::size_t>(*size)}; }

void publish_flags(const Plan& plan, CollectorFlags& collector, SizingFlags& flags) {
  publish_choice(plan.collector, collector);
  publish(collector.parallel_gc_threads, *plan.workers);
  publish(collector.conc_gc_threads, *plan.concurrent_workers);
  publish(flags.use_compressed_oops, *plan.compressed_refs);
  publish(flags.survivor_ratio, *plan.survivor_ratio);
  publish(flags.initial_survivor_ratio, *plan.initial_survivor_ratio);
  publish(flags.min_survivor_ratio, *plan.min_survivor_ratio);
  publish(flags.max_tenuring_threshold, *plan.max_tenuring_threshold);
  publish(flags.min_heap_free_ratio, *plan.min_heap_free_ratio);
  publish(flags.max_heap_free_ratio, *plan.max_heap_free_ratio);
  publish(flags.use_adaptive_size_policy, plan.adaptive);
  for (const auto& [flag, size] : {std::pair{&flags.max_heap_size, &plan.heap.maximum},
                                   {&flags.initial_heap_size, &plan.heap.initial},
                                   {&flags.new_size, &plan.young.initial},
                                   {&flags.max_new_size, &plan.young.maximum},
                                   {&flags.old_size, &plan.old.initial},
                                   {&flags.perm_size, &plan.permanent.initial},
                                   {&flags.max_perm_size, &plan.permanent.maximum},
                                   {&flags.g1_heap_region_size, &plan.region_size}}) {
    if (**size != 0 && **flag != bytes(*size)) flag->derive(bytes(*size));
  }
}

/// Records a reason for each value that the collector has.
HeapSizes result_of(const Plan& plan) {
  std::vector<SizeOrigin> origins{{"collector", plan.collector.reason}};
  const auto explain = [&](std::string name, const Setting& value) {
    if (!value.reason().empty()) origins.push_back({std::move(name), value.reason()});
    return bytes(value);
  };
  const auto explain_count = [&](std::string name, const Setting& value) {
    return static_cast<unsigned>(explain(std::move(name), value).count);
  };
  const auto explain_range = [&](const std::string& name, const Range& range) {
    return SizeRange{explain(name + "_min", range.minimum), explain(name + "_initial", range.initial),
                     explain(name + "_max", range.maximum)};
  };
  HeapSizes sizes{
      .collector = plan.collector.name,
      .built_as = plan.collector.built_as,
      .young_name = plan.collector.young_name,
      .old_name = plan.collector.old_name,
      .heap = explain_range("heap", plan.heap),
      .young = explain_range("young", plan.young),
      .old = explain_range("old", plan.old),
      .permanent = explain_range("perm", plan.permanent),
      .eden_initial = explain("eden_initial", plan.eden_initial),
      .eden_max = explain("eden_max", plan.eden_max),
      .survivor_initial = explain("survivor_initial", plan.survivor_initial),
      .survivor_max = explain("survivor_max", plan.survivor_max),
      .alignment = {static_cast<std::size_t>(plan.grain)},
      .region_size = explain("region_size", plan.region_size),
      .parallel_gc_threads = explain_count("parallel_gc_threads", plan.workers),
      .conc_gc_threads = explain_count("conc_gc_threads", plan.concurrent_workers),
      .max_tenuring_threshold = explain_count("max_tenuring_threshold", plan.max_tenuring_threshold),
      .adaptive = plan.resizes_adaptively(),
      .compressed_refs = explain_count("compressed_refs", plan.compressed_refs) != 0,
      .object_alignment = {stated(plan.flags.object_alignment)},
      .machine_memory = plan.machine.memory,
      .warnings = plan.warnings,
  };
  sizes.origins = std::move(origins);
  return sizes;
}

}  // namespace
}  // namespace sizing

Machine this_machine() {
  const Bytes memory = detail::base_page_size() * sysconf(_SC_PHYS_PAGES);
  return {usable_cpu_count(), std::min(memory, detail::cgroup_limits().memory.value_or(memory))};
}

void add_sizing_flags(FlagSet& flags) {
  flags.add<CollectorFlags>();
  flags.add<SizingFlags>();
  flags.add<AdaptiveFlags>();
  flags.add<MemoryFlags>();
  sizing::add_inert_flags(flags);
}

HeapSizes size_heap(const Registry& registry, FlagSet& flags, const Machine& machine) {
  if (machine.cpus == 0) throw ConfigError{"a machine needs at least one CPU"};
  const std::int64_t given_cpus = *flags.get<CollectorFlags>().active_processor_count;
  const Machine assumed{given_cpus > 0 ? static_cast<unsigned>(given_cpus) : machine.cpus, machine.memory};
  sizing::Plan plan{
      .registry = registry,
      .collector_flags = flags.get<CollectorFlags>(),
      .flags = flags.get<SizingFlags>(),
      .dialect = flags.dialect(),
      .machine = assumed,
      .huge_pages = flags.get<MemoryFlags>().pages_wanted() != PageKind::kBase,
      .warnings = flags.warnings(),
  };
  sizing::apply_rules(plan);
  sizing::note_idle_goals(plan, flags.get<AdaptiveFlags>());
  sizing::publish_flags(plan, flags.get<CollectorFlags>(), flags.get<SizingFlags>());
  return sizing::result_of(plan);
}

}  // namespace gclab
