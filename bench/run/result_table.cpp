// A RunResult as a short table for people.
#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/run/build_info.hpp>
#include <gclab/bench/run/prediction.hpp>
#include <gclab/bench/run/run_result.hpp>
#include <gclab/bench/run/totals.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::bench {
namespace {

constexpr std::string_view kPauseColumns = " {:>6} {:>10} {:>9} {:>11}";
constexpr std::string_view kWorkerColumns = " {:>7} {:>6} {:>12} {:>5} {:>7}";

std::string milliseconds(double seconds) { return fmt::format("{:.2f}", seconds * 1000); }
std::string percent(double part, double whole) {
  return whole > 0 ? fmt::format("{:.0f}%", 100 * part / whole) : "-";
}

std::string describe_collector(const Heap& heap, const MemoryReport& obtained) {
  const HeapSizes& sizes = heap.sizes();
  std::string text = sizes.collector;
  if (!sizes.young_name.empty() && text.find('+') == std::string::npos)
    text += fmt::format(" ({} + {})", sizes.young_name, sizes.old_name);
  if (const unsigned workers = sizes.parallel_gc_threads; workers > 0) {
    text += ", " + counted(workers, obtained.pinned_cpus.empty() ? "worker" : "pinned worker");
    if (const auto& executor = heap.flags().get<WorkerFlags>().executor; executor.given())
      text += " on " + *executor;
  }
  return text;
}

std::string describe_range(const SizeRange& range) {
  if (range.initial == range.maximum) return rounded_size(range.maximum);
  return fmt::format("{} to {}", rounded_size(range.initial), rounded_size(range.maximum));
}

std::string describe_heap(const Heap& heap, const MemoryReport& obtained) {
  const HeapSizes& sizes = heap.sizes();
  const std::string young = sizes.young.maximum == 0_B ? "" : ", young " + describe_range(sizes.young);
  return fmt::format("{}{}, {}-bit references, pages of {} KiB", describe_range(sizes.heap), young,
                     8 * heap.reference_size().count, obtained.page_size / 1_KiB);
}

void add_placement_lines(std::vector<TableLine>& lines, const MemoryReport& obtained, const Totals& totals) {
  for (const auto& [node, bound, range, allocated] : obtained.eden_chunks) {
    lines.push_back({fmt::format("node {}", node),
                     fmt::format("allocated {}; {} of eden, {}", rounded_size(allocated),
                                 rounded_size(range.size()), bound ? "bound to it" : "not bound")});
  }
  if (totals.copies.located == 0) return;
  const auto share = [&](std::uint64_t some) { return percent(totals.share_of_copies(some).value_or(0), 1); };
  lines.push_back({"copies", fmt::format("{} from another node than the worker's, {} to one",
                                         share(totals.copies.from_remote), share(totals.copies.to_remote))});
  if (const std::optional<double> steals = totals.remote_steal_share())
    lines.push_back({"steals", percent(*steals, 1) + " from a worker on another node"});
}

void add_build_line(std::vector<TableLine>& lines, std::string_view what, BuildTraits build) {
  std::vector<std::string_view> faults;
  if (!build.optimised) faults.emplace_back("no optimisation");
  if (build.assertions) faults.emplace_back("assertions");
  if (build.sanitizers) faults.emplace_back("sanitizers");
  if (!faults.empty())
    lines.push_back({"build", fmt::format("not for timing: {} has {}", what, fmt::join(faults, " and "))});
}

std::string describe_outcome(const RunResult& result, const Totals& totals) {
  std::string text = result.outcome ? "out of memory" : "ok";
  if (result.outcome.value_or(Shortage::kHeap) != Shortage::kHeap)
    text += fmt::format(" ({})", name_of(*result.outcome));
  if (result.checksum) text += fmt::format(", checksum {:016x}", *result.checksum);
  if (totals.live_objects) text += fmt::format(", {} live objects", *totals.live_objects);
  return text;
}

std::string describe_cost(const Measurement& cost, const Totals& totals) {
  return fmt::format("{:.3f} s wall, {} of it paused; {:.3f} s CPU{}", cost.wall_seconds,
                     percent(totals.pauses.seconds, cost.wall_seconds), cost.cpu_seconds,
                     cost.peak_rss != 0_B ? "; " + rounded_size(cost.peak_rss) + " resident at most" : "");
}

std::string describe_cycles(const Totals& totals) {
  const double cpu = totals.concurrent_cpu_seconds;
  return fmt::format("{} completed, {} taken over by a pause{}", totals.completed_cycles,
                     totals.interrupted_cycles,
                     cpu > 0 ? fmt::format("; {:.3f} s CPU beside the mutators", cpu) : "");
}

void add_allocation_line(std::vector<TableLine>& lines, const Totals& totals) {
  const bool has_copies = totals.young.count > 0 && totals.survived && totals.promoted;
  if (!totals.allocated && !has_copies) return;
  std::string text = totals.allocated ? rounded_size(*totals.allocated) : "not known";
  if (has_copies) {
    text += fmt::format("; young collections kept {} and promoted {}", rounded_size(*totals.survived),
                        rounded_size(*totals.promoted));
  }
  lines.push_back({"allocated", text});
}

void add_hardware_lines(std::vector<TableLine>& lines, const HardwareCounts& counts) {
  for (const auto& [name, sides] : counts.events) {
    if (!sides) continue;
    const auto mutator = static_cast<double>(sides->mutator), gc = static_cast<double>(sides->gc);
    lines.push_back(
        {"hardware", fmt::format("{}: {:.3f} million in the mutators, {:.3f} million ({}) in the collector",
                                 name, mutator / 1e6, gc / 1e6, percent(gc, mutator + gc))});
  }
  if (!counts.refusal.empty()) lines.push_back({"hardware", "not counted: " + counts.refusal});
}

std::string describe_latency(const Latency& latency) {
  const auto figure = [](std::optional<double> seconds) {
    return seconds ? fmt::format("{:.4f}", *seconds * 1000) : "-";
  };
  return fmt::format("{} requests; ms at p50 {}, p99 {}, max {}; p99 metered over 100 ms {}", latency.count,
                     figure(latency.simple.p50), figure(latency.simple.p99), figure(latency.simple.max),
                     figure(latency.metered_100ms.p99));
}

std::string pause_columns(const Tally& tally) {
  if (tally.count == 0) return fmt::format(kPauseColumns, 0, "-", "-", "-");
  return fmt::format(kPauseColumns, tally.count, milliseconds(tally.seconds),
                     milliseconds(tally.mean_seconds().value_or(0)), milliseconds(tally.longest_seconds));
}

std::string worker_columns(const Tally& tally) {
  const WorkerFigures& sum = tally.workers;
  const double whole = sum.work_seconds + sum.steal_seconds + sum.termination_seconds + sum.idle_seconds;
  return fmt::format(kWorkerColumns, percent(sum.work_seconds, whole), percent(sum.steal_seconds, whole),
                     percent(sum.termination_seconds, whole), percent(sum.idle_seconds, whole),
                     percent(tally.serial_seconds, tally.seconds));
}

std::string pause_table(const Totals& totals, bool shows_workers, std::string_view title = "") {
  std::vector<std::pair<std::string_view, Tally>> rows{{"young", totals.of(CollectionKind::kYoung)}};
  std::size_t width = 12;
  for (const auto& [kind, tally] : totals.kinds) {
    if (kind != CollectionKind::kYoung && kind != CollectionKind::kFull) rows.emplace_back(kind.name, tally);
    width = std::max(width, kind.name.size());
  }
  rows.insert(rows.end(), {{"full", totals.of(CollectionKind::kFull)}, {"pauses", totals.pauses}});

  const auto row = [&](std::string_view label, const std::string& pauses, const std::string& workers) {
    return fmt::format("{:<{}}{}{}\n", label, width, pauses, shows_workers ? workers : "");
  };
  std::string table = row(title, fmt::format(kPauseColumns, "count", "total ms", "mean ms", "longest ms"),
                          fmt::format(kWorkerColumns, "work", "steal", "termination", "idle", "serial"));
  for (const auto& [label, tally] : rows) table += row(label, pause_columns(tally), worker_columns(tally));
  return table;
}

/// The lines given, and then those of the outcome and its cost.
std::string text_of_lines(const RunResult& result, std::vector<TableLine> lines,
                          std::optional<Bytes> native) {
  const Totals& totals = result.measurement.totals;
  lines.push_back({"result", describe_outcome(result, totals)});

  // There may be a great many probes, so they go straight into the text.
  std::string table;
  const auto write = [&](std::string_view label, std::string_view text) {
    table += fmt::format("{:<10} {}\n", label, text);
  };
  for (const auto& [label, text] : std::exchange(lines, {})) write(label, text);
  for (const Probe& probe : result.probes) write("probe", fmt::format("{} {}", probe.label, probe.state()));
  add_allocation_line(lines, totals);
  if (totals.phases > 0 || totals.interrupted_cycles > 0 || totals.concurrent_cpu_seconds > 0)
    lines.push_back({"cycles", describe_cycles(totals)});
  if (const Tally& stalls = totals.stalls; stalls.count > 0) {
    lines.push_back(
        {"stalls", fmt::format("{}, of {} ms in all and {} ms at the longest", stalls.count,
                               milliseconds(stalls.seconds), milliseconds(stalls.longest_seconds))});
  }
  for (const auto& [name, unit, value] : result.measurement.metrics)
    lines.push_back({"metric", fmt::format("{} {}{}", name, value, unit == "count" ? "" : " " + unit)});
  if (result.latency) lines.push_back({"latency", describe_latency(*result.latency)});
  add_hardware_lines(lines, result.measurement.hardware);
  if (native) lines.push_back({"native", rounded_size(*native) + " resident outside the heap at the end"});
  lines.push_back({"cost", describe_cost(result.measurement, totals)});

  for (const auto& [label, text] : lines) write(label, text);
  return table + '\n';
}

}  // namespace

std::string rounded_size(Bytes size) {
  if (size < 1_MiB) return fmt::format("{} KiB", size / 1_KiB);
  return fmt::format("{:.7g} MiB", static_cast<double>(size * 10 / 1_MiB) / 10);
}

std::string table_of(const RunResult& result, const Heap& heap, const MemoryReport& obtained,
                     const Launch& launch) {
  const Totals& totals = result.measurement.totals;
  std::vector<TableLine> lines = result.lines;
  lines.push_back({"collector", describe_collector(heap, obtained)});
  lines.push_back({"heap", describe_heap(heap, obtained)});
  if (heap.is_simulated()) add_prediction_lines(lines, heap, totals);
  add_placement_lines(lines, obtained, totals);
  if (const auto& archive = obtained.archive) {
    lines.push_back(
        {"archive",
         fmt::format("{} {} objects: {} read-only, {} read-write", archive->mapped ? "mapped" : "wrote",
                     archive->objects, rounded_size(archive->read_only), rounded_size(archive->read_write))});
  }
  add_build_line(lines, "gclab", kBuildInfo.traits);
  for (const auto& [file, build] : launch.plugins) add_build_line(lines, file, build);
  for (const auto& [name, count] : heap.forced_paths())
    lines.push_back({"forced", fmt::format("{} {}", name, count)});
  return text_of_lines(result, std::move(lines), obtained.native.resident) +
         pause_table(totals, /*shows_workers=*/true, heap.is_simulated() ? "prediction" : "");
}

std::string table_of(const RunResult& result, const std::vector<TableLine>& heap_lines) {
  std::vector<TableLine> lines = result.lines;
  lines.insert(lines.end(), heap_lines.begin(), heap_lines.end());
  return text_of_lines(result, std::move(lines), std::nullopt) +
         pause_table(result.measurement.totals, /*shows_workers=*/false);
}

}  // namespace gclab::bench
