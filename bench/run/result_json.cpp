// A RunResult as JSON. Scripts depend on these keys: add to them, and never rename one.
#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/run/prediction.hpp>
#include <gclab/bench/run/provenance.hpp>
#include <gclab/bench/run/run_result.hpp>
#include <gclab/bench/run/sizes_json.hpp>
#include <gclab/bench/run/totals.hpp>
#include <gclab/collectors/hotspot/logs/vocabulary.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::bench {
namespace {

std::string_view name_of(ReferenceMode mode) {
  switch (mode) {
    case ReferenceMode::kUnscaled:
      return "unscaled";
    case ReferenceMode::kZeroBased:
      return "zero_based";
    case ReferenceMode::kHeapBased:
      return "heap_based";
    case ReferenceMode::kWide:
      break;
  }
  return "wide";
}

Json archive_json(const std::optional<MemoryReport::Archive>& archive) {
  if (!archive) return {};
  return {{"mode", archive->mapped ? "mapped" : "written"},
          {"objects", archive->objects},
          {"read_only_bytes", archive->read_only.count},
          {"read_write_bytes", archive->read_write.count}};
}

Json config_json(const Heap& heap, const MemoryReport& obtained) {
  const WorkerFlags& workers = heap.flags().get<WorkerFlags>();
  Json config = json_of(heap.sizes());
  config["warnings"] = heap.warnings();
  config["warning_codes"] = heap.warning_codes();
  config["executor"] = *workers.executor;
  config["steal_policy"] = *workers.steal_policy;
  config["termination_policy"] = *workers.termination_policy;
  config["pin_policy"] = *workers.pin_policy;
  config["page_size"] = obtained.page_size.count;
  config["large_page_bytes"] = obtained.in_large_pages.count;
  config["reference_mode"] = name_of(obtained.reference_mode);
  config["eden_nodes"] = Json::array();
  for (const MemoryReport::EdenChunk& chunk : obtained.eden_chunks) {
    if (chunk.bound) config["eden_nodes"].push_back(chunk.node);
  }
  config["pinned_cpus"] = obtained.pinned_cpus;
  config["adaptive"] = heap.sizes().adaptive;
  config["shared_archive"] = archive_json(obtained.archive);
  return config;
}

Json eden_chunks_json(const MemoryReport& obtained) {
  Json chunks = Json::array();
  for (const auto& [node, bound, range, allocated] : obtained.eden_chunks)
    chunks.push_back(
        {{"node", node}, {"bound", bound}, {"size", range.size().count}, {"allocated", allocated.count}});
  return chunks;
}

Json summary_json(const Totals& totals) {
  const Tally full = totals.of(CollectionKind::kFull);
  return {{"young_count", totals.young.count},
          {"young_seconds", totals.young.seconds},
          {"full_count", full.count},
          {"full_seconds", full.seconds},
          {"other_count", totals.other.count},
          {"other_seconds", totals.other.seconds},
          {"young_serial_seconds", totals.young.serial_seconds},
          {"full_serial_seconds", full.serial_seconds},
          {"mixed_count", totals.of(hotspot::kMixed).count},
          {"remark_seconds", totals.of(hotspot::kRemark).seconds},
          {"cleanup_seconds", totals.of(hotspot::kCleanup).seconds},
          {"remembered_set_bytes", or_null(totals.remembered_sets)},
          {"pause_count", totals.pauses.count},
          {"pause_seconds", totals.pauses.seconds},
          {"min_pause_seconds", or_null(totals.pauses.shortest_seconds)},
          {"mean_pause_seconds", or_null(totals.pauses.mean_seconds())},
          {"max_pause_seconds", totals.pauses.longest_seconds},
          {"stall_count", totals.stalls.count},
          {"stall_seconds", totals.stalls.seconds},
          {"max_stall_seconds", totals.stalls.longest_seconds},
          {"allocated_bytes", or_null(totals.allocated)},
          {"survived_bytes", or_null(totals.survived)},
          {"promoted_bytes", or_null(totals.promoted)},
          {"gc_cpu_seconds", totals.pause_cpu_seconds + totals.concurrent_cpu_seconds},
          {"concurrent_cpu_seconds", totals.concurrent_cpu_seconds},
          {"completed_cycles", totals.completed_cycles},
          {"interrupted_cycles", totals.interrupted_cycles},
          {"live_objects", or_null(totals.live_objects)},
          {"remote_copy_share", or_null(totals.share_of_copies(totals.copies.from_remote))},
          {"remote_destination_share", or_null(totals.share_of_copies(totals.copies.to_remote))},
          {"remote_steal_share", or_null(totals.remote_steal_share())}};
}

Json metrics_json(const std::vector<Metric>& metrics) {
  Json json = Json::object();
  for (const auto& [name, unit, value] : metrics) {
    const bool is_whole = value == std::floor(value) && value < 0x1p63;
    json[name] = {{"value", is_whole ? Json(static_cast<std::uint64_t>(value)) : Json(value)},
                  {"unit", unit}};
  }
  return json;
}

Json hardware_json(const HardwareCounts& counts) {
  Json json;
  for (const auto& [name, sides] : counts.events)
    json[name] = sides ? Json{{"mutator", sides->mutator}, {"gc", sides->gc}} : Json();
  return json;
}

Json worker_json(const WorkerFigures& worker) {
  return {{"cpu", or_null(worker.cpu)},
          {"node", or_null(worker.node)},
          {"objects", worker.objects},
          {"bytes", worker.bytes.count},
          {"steals", worker.steals},
          {"steal_attempts", worker.steal_attempts},
          {"overflow_pushes", worker.overflow_pushes},
          {"work_seconds", worker.work_seconds},
          {"steal_seconds", worker.steal_seconds},
          {"termination_seconds", worker.termination_seconds},
          {"idle_seconds", worker.idle_seconds}};
}

Json free_blocks_json(const HeapUsage& usage) {
  const std::optional<FreeBlocks> blocks = usage.free_blocks();
  if (!blocks) return {};
  return {{"bytes", blocks->total().count},
          {"count", blocks->indexed.count + blocks->dictionary.count},
          {"largest", std::max(blocks->indexed.largest, blocks->dictionary.largest).count},
          {"indexed_bytes", blocks->indexed.total.count},
          {"fragmentation", blocks->fragmentation}};
}

Json sizing_json(const SizingReport& report) {
  if (report.decisions.empty()) return {};
  Json sizing;
  if (const std::optional<SizingInputs>& inputs = report.inputs) {
    sizing = {{"young_cost", inputs->young_cost},
              {"full_cost", inputs->full_cost},
              {"throughput_goal", inputs->throughput_goal},
              {"young_pause_seconds", inputs->young_pause_seconds},
              {"full_pause_seconds", inputs->full_pause_seconds},
              {"survived", inputs->survived.count},
              {"promoted", inputs->promoted.count}};
  }
  for (const auto& [subject, from, to, reason] : report.decisions)
    sizing["decisions"].push_back({{"subject", subject}, {"from", from}, {"to", to}, {"reason", reason}});
  return sizing;
}

Json histogram_json(const Histogram& histogram) {
  Json types = Json::array();
  for (const auto& [name, objects, bytes] : histogram.types)
    types.push_back({{"type", name}, {"objects", objects}, {"bytes", bytes.count}});
  return types;
}

/// Those that a collector has declared, and no other key shows.
void add_own_spaces(Json& json, const CollectionEvent& collection) {
  constexpr std::array kShown{SpaceRole::kEden, SpaceRole::kFrom, SpaceRole::kTo, SpaceRole::kOld,
                              hotspot::kPermanent};
  for (const SpaceUsage& space : collection.after.spaces) {
    const SpaceRole role = space.role;
    if (role.counts_as == CountsAs::kArchive || std::ranges::count(kShown, role) != 0) continue;
    json["spaces"][std::string{role.name}] = {{"before", collection.before.used(role).count},
                                              {"after", collection.after.used(role).count},
                                              {"capacity", collection.after.capacity(role).count}};
  }
}

/// The keys that only some heaps and flags give, which would make a long run's result much larger.
void add_occasional_keys(Json& json, const CollectionEvent& collection) {
  if (const Bytes capacity = collection.after.capacity(hotspot::kPermanent); capacity != 0_B) {
    json["perm_before"] = collection.before.used(hotspot::kPermanent).count;
    json["perm_after"] = collection.after.used(hotspot::kPermanent).count;
    json["perm_capacity"] = capacity.count;
  }
  if (const std::optional<RegionUsage>& regions = collection.after.regions) {
    json["regions"] = {{"eden", regions->eden},
                       {"survivor", regions->survivor},
                       {"old", regions->old},
                       {"humongous", regions->humongous}};
  }
  if (const std::optional<CollectionSetFigures>& set = collection.collection_set) {
    json["collection_set"] = {{"old_regions", set->old_regions},
                              {"predicted_seconds", set->predicted_seconds},
                              {"cards", set->cards},
                              {"humongous_reclaimed", set->humongous_reclaimed}};
  }
  add_own_spaces(json, collection);
  for (const auto& [name, start_seconds, seconds] : collection.steps)
    json["steps"].push_back({{"name", name}, {"start_seconds", start_seconds}, {"seconds", seconds}});
  if (collection.histogram_before) json["histogram_before"] = histogram_json(*collection.histogram_before);
  if (collection.histogram_after) json["histogram_after"] = histogram_json(*collection.histogram_after);
}

Json phase_json(const ConcurrentPhase& phase) {
  return {{"name", phase.name},
          {"start_seconds", phase.start_seconds},
          {"seconds", phase.seconds},
          {"active_seconds", phase.active_seconds},
          {"cpu_seconds", phase.cpu_seconds},
          {"abandoned", phase.abandoned},
          {"sizing", sizing_json(phase.sizing)}};
}

Json collection_json(const CollectionEvent& collection, std::size_t pause) {
  Json workers = Json::array();
  for (const WorkerFigures& worker : collection.workers) workers.push_back(worker_json(worker));
  const CollectionKind kind = collection.kind;
  Json json{{"kind", name_of(kind)},
            {"counts_as", kind.is_young                   ? "young"
                          : kind == CollectionKind::kFull ? "full"
                                                          : "other"},
            {"cause", name_of(collection.cause)},
            {"explicit", collection.cause == Cause::kExplicit},
            {"pause", pause},
            {"start_seconds", collection.start_seconds},
            {"seconds", collection.seconds},
            {"serial_seconds", collection.seconds - collection.executor_seconds},
            {"survived_bytes", or_null(collection.survived)},
            {"promoted_bytes", or_null(collection.promoted)},
            {"promotion_failed", collection.promotion_failed},
            {"tenuring_threshold", or_null(collection.tenuring_threshold)},
            {"young_before", collection.before.young_used().count},
            {"young_after", collection.after.young_used().count},
            {"young_capacity", collection.after.young_capacity().count},
            {"eden_capacity", collection.after.capacity(SpaceRole::kEden).count},
            {"survivor_capacity", collection.after.capacity(SpaceRole::kFrom).count},
            {"old_before", collection.before.old_used().count},
            {"old_after", collection.after.old_used().count},
            {"old_capacity", collection.after.old_capacity().count},
            {"trigger", collection.trigger != nullptr ? Json(collection.trigger) : Json()},
            {"interrupted_cycle", collection.interrupted_cycle},
            {"swept", collection.swept},
            {"free_blocks_before", free_blocks_json(collection.before)},
            {"free_blocks_after", free_blocks_json(collection.after)},
            {"sizing", sizing_json(collection.sizing)},
            {"workers", std::move(workers)}};
  add_occasional_keys(json, collection);
  return json;
}

Json distribution_json(const LatencyDistribution& distribution) {
  Json histogram = Json::array();
  for (const auto& [upper_bound, count] : distribution.histogram)
    histogram.push_back(Json::array({upper_bound, count}));
  return {{"p50", distribution.p50},          {"p90", distribution.p90},
          {"p99", or_null(distribution.p99)}, {"p999", or_null(distribution.p999)},
          {"max", distribution.max},          {"histogram", std::move(histogram)}};
}

Json latency_json(const std::optional<Latency>& latency) {
  if (!latency) return {};
  return {{"count", latency->count},
          {"simple", distribution_json(latency->simple)},
          {"metered_100ms", distribution_json(latency->metered_100ms)},
          {"metered_full", distribution_json(latency->metered_full)}};
}

}  // namespace

Json json_of(const RunResult& result) {
  const Measurement& measurement = result.measurement;
  const std::string& refusal = measurement.hardware.refusal;
  Json document{{"outcome", name_of(result.outcome)},
                {"out_of_memory_cause", result.outcome ? Json(name_of(*result.outcome)) : Json()},
                {"checksum", result.checksum ? Json(fmt::format("{:016x}", *result.checksum)) : Json()},
                {"prediction", false},
                {"wall_seconds", measurement.wall_seconds},
                {"cpu_seconds", measurement.cpu_seconds},
                {"summary", summary_json(measurement.totals)},
                {"metrics", metrics_json(measurement.metrics)},
                {"hardware", hardware_json(measurement.hardware)},
                {"hardware_refusal", refusal.empty() ? Json() : Json(refusal)},
                {"latency", latency_json(result.latency)}};
  if (result.add_json) result.add_json(document);
  return document;
}

Json json_of(const RunResult& result, const Heap& heap, const MemoryReport& obtained, const Launch& launch) {
  Json document{{"config", config_json(heap, obtained)},
                {"native_memory",
                 {{"resident", obtained.native.resident.count},
                  {"allocated", obtained.native.allocated.count},
                  {"side_tables", obtained.native.side_tables.count}}},
                {"eden_chunks", eden_chunks_json(obtained)},
                {"probes", Json::object()},
                {"forced_paths", heap.forced_paths()},
                {"provenance", provenance_json(heap.flags(), result.measurement, launch)}};
  document.update(json_of(result), /*merge_objects=*/true);
  if (heap.is_simulated()) {
    document["prediction"] = true;
    document["simulation"] = simulation_json(heap, result.measurement.totals);
  }
  // Last, since a new key may copy the others' values; and not by key, which searches all that came before.
  auto& probes = document["probes"].get_ref<Json::object_t&>();
  probes.reserve(result.probes.size());
  for (const Probe& probe : result.probes) probes.emplace_back(probe.label, probe.state());
  return document;
}

std::vector<LongArray> event_arrays(const EventSpool& spool) {
  const auto collections = [&spool](LongArray::Append append) {
    std::size_t number = 0;
    spool.for_each<PauseEvent>([&](const PauseEvent& pause) {
      for (const CollectionEvent& collection : pause.collections) append(collection_json(collection, number));
      ++number;
    });
  };
  const auto phases = [&spool](LongArray::Append append) {
    spool.for_each<ConcurrentPhase>([&](const ConcurrentPhase& phase) { append(phase_json(phase)); });
  };
  return {{"collections", collections}, {"concurrent_phases", phases}};
}

}  // namespace gclab::bench
