// `gclab sizes`: what the flags come to, and why. It reserves no memory.
#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/run/sizes_json.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::bench {
namespace {

constexpr std::size_t kDrawingWidth = 72;
constexpr std::int64_t kMostCpus = 1 << 16;

/// Every size is a multiple of 64 KiB, so this is exact.
std::string exact_size(Bytes size) {
  return fmt::format("{} MiB", static_cast<double>(size.count) / static_cast<double>((1_MiB).count));
}

/// A stretch of the reservation, committed from its start.
struct Part {
  std::string_view name;
  Bytes committed;
  Bytes reserved;
};

std::vector<Part> parts_of(const HeapSizes& sizes, bool has_permanent) {
  std::vector<Part> parts{{"heap", sizes.heap.initial, sizes.heap.maximum}};
  if (sizes.young.maximum != 0_B) {
    parts = {{"eden", sizes.eden_initial, sizes.young.maximum - sizes.survivor_max * 2},
             {"from", sizes.survivor_initial, sizes.survivor_max},
             {"to", sizes.survivor_initial, sizes.survivor_max},
             {"old", sizes.old.initial, sizes.old.maximum}};
  }
  if (has_permanent) parts.push_back({"perm", sizes.apart.initial, sizes.apart.maximum});
  return parts;
}

/// To scale, except that each part has room for its name.
std::string drawing_of(const HeapSizes& sizes, bool has_permanent) {
  const Bytes whole = sizes.heap.maximum + (has_permanent ? sizes.apart.maximum : 0_B);
  std::string names;
  std::string bar;
  for (const auto& [name, committed, reserved] : parts_of(sizes, has_permanent)) {
    const std::size_t width = std::max(name.size(), reserved * kDrawingWidth / whole);
    const Bytes grain = std::max(reserved, 1_B);
    const std::size_t filled = std::min(width, align_up(committed * width, grain) / grain);
    names += fmt::format(" {:<{}}", name, width);
    bar += fmt::format("|{:.<{}}", std::string(filled, '#'), width);
  }
  names.erase(names.find_last_not_of(' ') + 1);
  return fmt::format("{}\n{}|\n # committed at start   . reserved\n", names, bar);
}

std::string text_of(const HeapSizes& sizes, const CollectorTraits& traits) {
  // Sizing follows JDK 7, which gives G1 a permanent generation too. The heap then reserves none.
  const bool has_permanent = traits.has_permanent_generation && sizes.apart.maximum != 0_B;
  std::map<std::string, std::string> reasons;
  for (const auto& [value, reason] : sizes.origins) reasons[value] = reason;
  const auto row = [&](std::string_view label, const auto& value, const std::string& key) {
    return reasons.contains(key) ? fmt::format("{:<22}{:>16}   {}\n", label, value, reasons[key]) : "";
  };
  const auto rows = [&](const std::string& name, Bytes initial, Bytes maximum) {
    return row(name + ", at start", exact_size(initial), name + "_initial") +
           row(name + ", at most", exact_size(maximum), name + "_max");
  };

  std::string text = sizes.collector;
  if (sizes.young_name != sizes.old_name)
    text += fmt::format(": {} and {}", sizes.young_name, sizes.old_name);
  text += fmt::format(" ({})\n\n{}\n", reasons["collector"], drawing_of(sizes, has_permanent));
  text += row("heap, at least", exact_size(sizes.heap.minimum), "heap_min");
  text += rows("heap", sizes.heap.initial, sizes.heap.maximum);
  text += row("heap, reserved", exact_size(sizes.reserved), "heap_reserved");
  text += rows("young", sizes.young.initial, sizes.young.maximum);
  text += rows("eden", sizes.eden_initial, sizes.eden_max);
  text += rows("survivor", sizes.survivor_initial, sizes.survivor_max);
  text += rows("old", sizes.old.initial, sizes.old.maximum);
  if (has_permanent) {
    text += rows("perm", sizes.apart.initial, sizes.apart.maximum);
  } else if (sizes.apart.maximum != 0_B) {
    reasons["perm"] = fmt::format("{} has none here; JDK 7 would reserve {}", sizes.collector,
                                  exact_size(sizes.apart.maximum));
    text += row("perm", "none", "perm");
  }
  text += row("region", exact_size(sizes.region_size), "region_size");
  text += row("workers in a pause", sizes.parallel_gc_threads, "parallel_gc_threads");
  text += row("concurrent workers", sizes.conc_gc_threads, "conc_gc_threads");
  text += row("oldest age in young", sizes.max_tenuring_threshold, "max_tenuring_threshold");
  text += row("references", sizes.compressed_refs ? "32 bits" : "64 bits", "compressed_refs");
  return text;
}

ExitStatus show_sizes(const Invocation& invocation, Output& output) {
  FlagSet flags = invocation.parsed_flags();
  Machine machine = this_machine(flags);
  machine.cpus = static_cast<unsigned>(invocation.integer("--cpus", 1, kMostCpus).value_or(machine.cpus));
  const HeapSizes sizes = size_heap(invocation.registry, flags, machine);

  // Refuses a misspelt executor or policy, as a run would.
  const detail::WorkerPlan checked{flags, invocation.registry,
                                   /*pin_by_default=*/false};

  Json document = json_of(sizes);
  for (const auto& [value, reason] : sizes.origins) {
    if (document.contains(value)) document["origins"][value] = reason;
  }
  for (const std::string& warning : sizes.warnings) complain("warning: " + warning);
  const CollectorTraits& traits = invocation.registry.find<Collector>(sizes.built_as).traits;
  output.deliver(std::move(document), text_of(sizes, traits));
  return ExitStatus::kSuccess;
}

}  // namespace

Command sizes_command() {
  return {.name = "sizes",
          .summary = "Show the collector, workers and heap that flags come to, and why",
          .examples = {"gclab sizes -Xms1g -Xmx4g -XX:+UseConcMarkSweepGC",
                       "gclab sizes --cpus 72 -XX:MaxRAM=256g --dialect jdk7 --json -"},
          .parameters = {{"--cpus", "N", "Size for this many CPUs (default: those that gclab may use)"}},
          .takes_heap_flags = true,
          .run = show_sizes};
}

}  // namespace gclab::bench
