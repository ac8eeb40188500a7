#include <algorithm>
#include <cctype>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/jvm/result.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::bench::jvm {
namespace {

Bytes excess(Bytes one, Bytes other) { return one > other ? one - other : 0_B; }

void add_space(CollectionEvent& event, SpaceRole role, const Occupancy& occupancy) {
  const Span range = Span::of(Address{}, occupancy.capacity);
  event.before.spaces.push_back({role, range, range.start + occupancy.before});
  event.after.spaces.push_back({role, range, range.start + occupancy.after});
}

/// Whatever of the heap the log does not call young is old.
CollectionEvent event_of(const LoggedCollection& logged, const Settings& settings) {
  CollectionEvent event{.kind = logged.kind,
                        .cause = logged.cause,
                        .start_seconds = logged.start_seconds,
                        .seconds = logged.seconds,
                        .promotion_failed = logged.promotion_failed,
                        .interrupted_cycle = logged.interrupted_cycle};
  const auto rest = [&](const Occupancy& part) {
    const Bytes capacity =
        logged.heap->capacity != 0_B ? logged.heap->capacity : Bytes{settings.number("MaxHeapSize")};
    return Occupancy{excess(logged.heap->before, part.before), excess(logged.heap->after, part.after),
                     excess(capacity, part.capacity)};
  };
  std::optional<Occupancy> young = logged.young;
  std::optional<Occupancy> old = logged.old;
  if (logged.heap && old && !young) young = rest(*old);
  if (logged.heap && !old) old = rest(young.value_or(Occupancy{}));
  if (young) add_space(event, SpaceRole::kEden, *young);
  if (old) add_space(event, SpaceRole::kOld, *old);

  // G1 logs whole regions, and frees old ones in its young collections.
  if (!logged.kind.is_young || logged.promotion_failed || settings.collector().name == "g1") return event;
  if (young && old) {
    event.promoted = excess(old->after, old->before);
    event.survived = young->after + *event.promoted;
  }
  return event;
}

void make_null(Json& object, std::initializer_list<const char*> keys) {
  for (const char* const key : keys) object[key] = nullptr;
}

Json reference_mode_json(const Settings& settings, std::string_view mode) {
  if (!settings.is_on("UseCompressedOops")) return "wide";
  if (mode.empty()) return {};
  return mode == "32-bit" ? "unscaled" : mode == "Zero based" ? "zero_based" : "heap_based";
}

Json config_json(const JvmJob& job, const JvmRun& run, const FlagSet& pinning, const Warnings& warnings) {
  const Settings& settings = job.settings;
  const JvmCollector& collector = settings.collector();
  const std::uint64_t initial = settings.number("InitialHeapSize");
  const std::uint64_t maximum = settings.number("MaxHeapSize");
  Json config{
      {"collector", collector.name},
      {"young", collector.young},
      {"old", collector.old},
      {"heap_min", settings.number("MinHeapSize") != 0 ? Json(settings.number("MinHeapSize")) : Json()},
      {"heap_initial", initial},
      {"heap_max", maximum}};
  if (collector.name == "g1") {
    config["region_size"] = settings.number("G1HeapRegionSize");
  } else if (!collector.young.empty()) {
    const std::uint64_t young_initial = std::min(initial, settings.number("NewSize"));
    const std::uint64_t young_max = std::min(maximum, settings.number("MaxNewSize"));
    config.update({{"young_initial", young_initial},
                   {"young_max", young_max},
                   {"old_initial", initial - young_initial},
                   {"old_max", maximum - young_max}});
    make_null(config,
              {"young_min", "old_min", "eden_initial", "eden_max", "survivor_initial", "survivor_max"});
  }
  config.update(
      {{"parallel_gc_threads", settings.workers()},
       {"conc_gc_threads", settings.number("ConcGCThreads")},
       {"max_tenuring_threshold", settings.number("MaxTenuringThreshold")},
       {"compressed_refs", settings.is_on("UseCompressedOops")},
       {"object_alignment", settings.number("ObjectAlignmentInBytes")},
       {"warnings", warnings.all()},
       {"warning_codes", warnings.codes()},
       {"pin_policy", collector.works_in_pauses ? Json(*pinning.get<WorkerFlags>().pin_policy) : Json()},
       {"large_page_bytes", or_null(run.in_large_pages)},
       {"reference_mode", reference_mode_json(settings, run.compressed_references)},
       {"eden_nodes", Json::array()},
       {"pinned_cpus", run.is_pinned ? job.worker_cpus : std::vector<unsigned>{}},
       {"adaptive", collector.young == "PSScavenge" && settings.is_on("UseAdaptiveSizePolicy")}});
  make_null(config,
            {"alignment", "executor", "steal_policy", "termination_policy", "page_size", "shared_archive"});
  return config;
}

/// Sizes are in bytes, as in gclab's own.
Json given_flags_json(const JvmJob& job) {
  Json flags = Json::object();
  for (const auto& [name, value] : job.options.given) {
    const bool has_unit = value.size() > 1 && value.find_first_not_of("0123456789") == value.size() - 1;
    flags[name] = has_unit && !job.settings.text(name).empty() ? job.settings.text(name) : value;
  }
  return flags;
}

/// Shenandoah's concurrent workers also run its degenerated and full collections.
bool concurrent_cpu_has_pauses(const JvmJob& job, const JvmRun& run) {
  return job.settings.collector().name == "shenandoah" &&
         run.result.measurement.totals.of(CollectionKind::kFull).count > 0;
}

void withdraw_unknowns(Json& summary, const JvmJob& job, const JvmRun& run) {
  make_null(summary, {"young_serial_seconds", "full_serial_seconds", "live_objects"});
  if (!run.knows_gc_cpu) make_null(summary, {"gc_cpu_seconds", "concurrent_cpu_seconds"});
  if (concurrent_cpu_has_pauses(job, run)) make_null(summary, {"concurrent_cpu_seconds"});
  if (job.settings.collector().young.empty()) make_null(summary, {"survived_bytes", "promoted_bytes"});
  if (job.settings.is_on("ShenandoahPacing") && job.settings.collector().name == "shenandoah") {
    summary["stall_seconds"] = run.result.measurement.totals.stalls.seconds + run.log.pacing_seconds;
    make_null(summary, {"stall_count", "max_stall_seconds"});
  }
}

void withdraw_unknowns(Json& event) {
  if (event.contains("name")) return make_null(event, {"active_seconds", "cpu_seconds", "abandoned"});
  make_null(event, {"serial_seconds", "eden_capacity", "survivor_capacity"});
  const bool has_young = event["young_capacity"] != 0 || event["young_before"] != 0;
  if (!has_young && event["old_capacity"] == 0) make_null(event, {"old_before", "old_after", "old_capacity"});
  if (!has_young) make_null(event, {"young_before", "young_after", "young_capacity"});
}

}  // namespace

void count_events(const JvmJob& job, JvmRun& run, EventSpool* spool) {
  Totals& totals = run.result.measurement.totals;
  const auto count = [&](const auto& event) {
    totals.add(event);
    if (spool != nullptr) spool->add(event);
  };
  for (const LoggedPause& logged : run.log.pauses) {
    PauseEvent pause{.start_seconds = logged.front().start_seconds};
    for (const LoggedCollection& collection : logged) {
      pause.seconds += collection.seconds;
      pause.collections.push_back(event_of(collection, job.settings));
    }
    count(pause);
  }
  std::ranges::for_each(run.log.phases, count);
  for (const StallEvent& stall : run.log.stalls) totals.add(stall);
  totals.completed_cycles = run.log.completed_cycles;
  totals.live_objects.reset();
}

Json json_of(const JvmJob& job, const JvmRun& run, const FlagSet& pinning, const Warnings& warnings,
             const Launch& launch) {
  Json provenance = provenance_json(pinning, run.result.measurement, launch);
  provenance["given_flags"] = given_flags_json(job);
  provenance["derived_flags"] = Json::object();
  make_null(provenance, {"dialect", "involuntary_context_switches"});
  if (run.result.measurement.peak_rss == 0_B)
    make_null(provenance, {"peak_rss"});  // No window, or a sudden exit.
  provenance["java"] = {
      {"home", job.jdk.home.string()}, {"version", job.jdk.version},
      {"feature", job.jdk.feature},    {"vm", job.jdk.vm},
      {"command", run.command},        {"window_start_seconds", or_null(run.window_start_seconds)}};
  Json document{{"config", config_json(job, run, pinning, warnings)},
                {"native_memory", nullptr},
                {"eden_chunks", Json::array()},
                {"probes", Json::object()},
                {"forced_paths", Json::object()},
                {"provenance", std::move(provenance)}};
  document.update(bench::json_of(run.result));
  withdraw_unknowns(document["summary"], job, run);
  return document;
}

std::vector<LongArray> jvm_event_arrays(const EventSpool& spool) {
  std::vector<LongArray> arrays = event_arrays(spool);
  for (LongArray& array : arrays) {
    array.fill = [whole = array.fill](LongArray::Append append) {
      whole([&](const Json& event) {
        Json known = event;
        withdraw_unknowns(known);
        append(known);
      });
    };
  }
  return arrays;
}

std::string table_of(const JvmJob& job, const JvmRun& run) {
  const Settings& settings = job.settings;
  std::string collector{settings.collector().name};
  if (settings.collector().works_in_pauses && settings.workers() > 0)
    collector += ", " + counted(settings.workers(), run.is_pinned ? "pinned worker" : "worker");
  const Bytes initial{settings.number("InitialHeapSize")};
  const Bytes maximum{settings.number("MaxHeapSize")};
  std::vector<TableLine> lines{
      {"java", fmt::format("{} {}, in {}", job.jdk.vm, job.jdk.version, job.jdk.home.string())},
      {"collector", collector},
      {"heap",
       fmt::format("{}{}, {}-bit references", initial == maximum ? "" : rounded_size(initial) + " to ",
                   rounded_size(maximum), settings.is_on("UseCompressedOops") ? 32 : 64)}};
  if (run.log.pacing_seconds > 0)
    lines.push_back(
        {"pacing", fmt::format("{:.0f} ms of delays to allocation", run.log.pacing_seconds * 1000)});
  if (run.knows_gc_cpu && concurrent_cpu_has_pauses(job, run))
    lines.push_back({"note", "the CPU time beside the mutators includes that of the full collections"});
  return bench::table_of(run.result, lines);
}

}  // namespace gclab::bench::jvm
