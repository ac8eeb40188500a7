// Applies the sizing rules in HotSpot's order, since the first refusal wins, and hands out the result.
#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/collectors/hotspot/sizing/adaptive_flags.hpp>
#include <gclab/collectors/hotspot/sizing/rules.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/os/page_sizes.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/detail/cgroup.hpp>
#include <gclab/workers/worker_count.hpp>

namespace gclab {
namespace sizing {
namespace {

constexpr Size kLargestHeap = 4096 * kGiB;
constexpr Size kOldestAge = 15;

Bytes physical_memory() { return detail::base_page_size() * sysconf(_SC_PHYS_PAGES); }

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

void check_worker_limit(const Setting& count, std::string_view flag) {
  if (*count <= kMaxWorkers) return;
  refuse(fmt::format("{} of {} is invalid; gclab runs at most {} workers", flag, *count, kMaxWorkers),
         fmt::format("Give a smaller -XX:{}.", flag));
}

void make_room_for_immediates(Plan& plan) {
  if (*plan.embedding.immediate_bits == 0 || *plan.compressed_refs == 0) return;
  if (plan.compressed_refs.given())
    plan.warnings.emplace_back("-XX:+UseCompressedOops has no effect: immediates need slots of 64 bits");
  plan.compressed_refs.derive(0, "immediates need slots of 64 bits");
}

void settle_reservation(Plan& plan) {
  const Setting& maximum = plan.heap.maximum;
  if (*maximum <= 0 || *maximum % kGenerationGrain != 0) {
    refuse(fmt::format(R"(The collector "{}" sized its heap wrongly)", plan.collector.name),
           describe("The largest heap", maximum) + ", and must be a positive multiple of 64k.");
  }
  plan.reserved.round_up(kHeapGrain);
  if (*plan.reserved <= *maximum) plan.reserved = {*maximum, ""};
}

void apply_rules(const Registry& registry, Plan& plan) {
  check_free_ratios(plan);
  plan.collector = choose_collector(registry, plan);
  check_object_alignment(plan);
  check_tenuring_threshold(plan);
  make_room_for_immediates(plan);
  const auto own_rules = plan.collector.traits.size;
  own_rules != nullptr ? own_rules(plan) : size_whole_heap(plan);
  settle_reservation(plan);
  confirm_reference_width(plan);
  check_worker_limit(plan.workers, "ParallelGCThreads");
  check_worker_limit(plan.concurrent_workers, "ConcGCThreads");
  check_limit("maximum heap", plan.heap.maximum);
  check_limit("permanent generation", plan.permanent.maximum);
  check_limit("heap and permanent generation", {*plan.heap.maximum + *plan.permanent.maximum, "their sum"});
  check_limit("reservation", plan.reserved);
  note_unheeded_flags(plan);
}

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
  publish(flags.use_adaptive_size_policy, plan.use_adaptive_size_policy);
  publish(flags.max_heap_size, *plan.heap.maximum);
  publish(flags.initial_heap_size, *plan.heap.initial);
  if (!plan.jdk7()) publish(flags.min_heap_size, *plan.heap.minimum);
  publish(flags.new_size, *plan.young.initial);
  publish(flags.max_new_size, *plan.young.maximum);
  publish(flags.old_size, *plan.old.initial);
  publish(flags.perm_size, *plan.permanent.initial);
  publish(flags.max_perm_size, *plan.permanent.maximum);
}

/// Records a reason for each value that the collector has.
HeapSizes result_of(const Plan& plan) {
  std::vector<SizeOrigin> origins{{"collector", plan.collector.reason}};
  const auto explain = [&](std::string name, const Setting& value) {
    if (!value.reason().empty()) origins.push_back({std::move(name), value.reason()});
    return Bytes{static_cast<std::size_t>(*value)};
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
      .reserved = explain("heap_reserved", plan.reserved),
      .young = explain_range("young", plan.young),
      .old = explain_range("old", plan.old),
      .apart = explain_range("perm", plan.permanent),
      .eden_initial = explain("eden_initial", plan.eden_initial),
      .eden_max = explain("eden_max", plan.eden_max),
      .survivor_initial = explain("survivor_initial", plan.survivor_initial),
      .survivor_max = explain("survivor_max", plan.survivor_max),
      .alignment = {static_cast<std::size_t>(plan.grain)},
      .region_size = explain("region_size", plan.region_size),
      .parallel_gc_threads = explain_count("parallel_gc_threads", plan.workers),
      .conc_gc_threads = explain_count("conc_gc_threads", plan.concurrent_workers),
      .max_tenuring_threshold = explain_count("max_tenuring_threshold", plan.max_tenuring_threshold),
      .adaptive = plan.resizes_adaptively,
      .compressed_refs = explain_count("compressed_refs", plan.compressed_refs) != 0,
      .immediate_bits = *plan.embedding.immediate_bits,
      .object_alignment = {stated(plan.flags.object_alignment)},
      .machine_memory = plan.machine_memory,
      .warnings = plan.warnings,
      .unheeded = plan.unheeded,
  };
  sizes.origins = std::move(origins);
  return sizes;
}

}  // namespace

void refuse(std::string_view message, std::string_view cause) {
  throw ConfigError{fmt::format("{}\n{}", message, cause)};
}

void count_workers(Plan& plan, std::string_view who) {
  if (std::ranges::count(plan.collector.traits.ignores, "ParallelGCThreads") > 0) {
    plan.workers.derive(0, "the collector works alone");
  } else if (!plan.workers.given()) {
    plan.workers.derive(default_worker_count(plan.cpus),
                        fmt::format("default for a CPU count of {}", plan.cpus));
  } else if (*plan.workers == 0) {
    const std::string named = fmt::format(R"(The collector "{}")", plan.collector.name);
    refuse(fmt::format("{} can not be combined with -XX:ParallelGCThreads=0", who.empty() ? named : who),
           "Give 1 or more, or leave the flag out for the default.");
  }
}

void size_whole_heap(Plan& plan) {
  count_workers(plan);
  choose_heap_bounds(plan);
  settle_heap_jdk8(plan, kHeapGrain);
}

}  // namespace sizing

Machine this_machine() {
  const Bytes memory = sizing::physical_memory();
  return {usable_cpu_count(), std::min(memory, detail::cgroup_limits().memory.value_or(memory))};
}

Machine this_machine(const FlagSet& flags) {
  if (*flags.get<SizingFlags>().use_container_support) return this_machine();
  return {static_cast<unsigned>(allowed_cpus().size()), sizing::physical_memory()};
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
  sizing::Plan plan{.all_flags = flags,
                    .cpus = given_cpus > 0 ? static_cast<unsigned>(given_cpus) : machine.cpus,
                    .machine_memory = machine.memory};
  sizing::apply_rules(registry, plan);
  sizing::publish_flags(plan, flags.get<CollectorFlags>(), flags.get<SizingFlags>());
  return sizing::result_of(plan);
}

}  // namespace gclab
