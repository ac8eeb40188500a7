// The classic log of a heap of regions, in the words of JDK 8's G1.
#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_layout.hpp>
#include <gclab/collectors/hotspot/logs/region_words.hpp>

namespace gclab::detail {
namespace {

/// In the largest unit of which there are at least so many.
std::string in_units(Bytes size, std::size_t least, int decimals) {
  for (const auto& [unit, letter] : {std::pair{1_GiB, 'G'}, {1_MiB, 'M'}, {1_KiB, 'K'}}) {
    if (size < unit * least) continue;
    return decimals == 0 ? fmt::format("{}{}", size / unit, letter)
                         : fmt::format("{:.1f}{}", real(size) / real(unit), letter);
  }
  return fmt::format("{:.{}f}B", real(size), decimals);
}

std::string heap_sizes(const CollectionEvent& collection, std::size_t least) {
  const auto rounded = [=](Bytes size) { return in_units(size, least, 0); };
  const Occupancy after = whole_of(settled(collection));
  return fmt::format(" {}->{}({})", rounded(whole_of(collection.before).used), rounded(after.used),
                     rounded(after.capacity));
}

std::string space_sizes(const CollectionEvent& collection, std::size_t least) {
  const auto rounded = [=](Bytes size) { return in_units(size, least, 1); };
  const auto level = [&](Occupancy one) {
    return fmt::format("{}({})", rounded(one.used), rounded(one.capacity));
  };
  const HeapUsage& before = collection.before;
  const HeapUsage& after = settled(collection);
  return fmt::format("   [Eden: {}->{} Survivors: {}->{} Heap: {}->{}]",
                     level(spaces_of(before, SpaceRole::kEden)), level(spaces_of(after, SpaceRole::kEden)),
                     rounded(before.used(SpaceRole::kFrom)), rounded(after.used(SpaceRole::kFrom)),
                     level(whole_of(before)), level(whole_of(after)));
}

/// A row of the tree that has a figure for each worker. Moments have no sum.
std::string worker_row(std::string_view name, const std::vector<double>& seconds, bool has_sum = true) {
  if (seconds.size() == 1) return fmt::format("      [{} (ms):  {:.1f}]\n", name, seconds[0] * 1000);
  const auto [least, most] = std::ranges::minmax(seconds);
  const double sum = std::accumulate(seconds.begin(), seconds.end(), 0.0) * 1000;
  return fmt::format("      [{} (ms): Min: {:.1f}, Avg: {:.1f}, Max: {:.1f}, Diff: {:.1f}{}]\n", name,
                     least * 1000, sum / static_cast<double>(seconds.size()), most * 1000,
                     (most - least) * 1000, has_sum ? fmt::format(", Sum: {:.1f}", sum) : "");
}

/// Roots, cards and copying are interleaved here, so all count as copying. What a worker has left of the
/// parallel time is its "Other".
std::string worker_rows(const CollectionEvent& collection, double parallel, bool jdk7) {
  const std::size_t count = std::max<std::size_t>(collection.workers.size(), 1);
  const std::vector<double> none(count);
  const std::vector start(
      count, collection.steps.empty() ? collection.start_seconds : collection.steps[0].start_seconds);
  std::vector<double> copy = none;
  std::vector<double> termination = none;
  std::vector<double> other = none;
  std::vector<double> total = none;
  std::vector<double> end = start;
  for (std::size_t index = 0; index < collection.workers.size(); ++index) {
    const WorkerFigures& worker = collection.workers[index];
    copy[index] = worker.work_seconds;
    termination[index] = worker.steal_seconds + worker.termination_seconds;
    other[index] = std::max(0.0, parallel - copy[index] - termination[index]);
    total[index] = copy[index] + termination[index] + other[index];
    end[index] += parallel;
  }
  const auto uncounted = [&](std::string_view name) {
    return fmt::format("         [{}: {}]\n", name,
                       count == 1 ? " 0" : "Min: 0, Avg: 0.0, Max: 0, Diff: 0, Sum: 0");
  };

  std::string text =
      worker_row("GC Worker Start", start, /*has_sum=*/false) + worker_row("Ext Root Scanning", none);
  if (jdk7 && collection.trigger != nullptr) text += worker_row("Code Root Marking", none);
  text += worker_row("Update RS", none) + uncounted("Processed Buffers") + worker_row("Scan RS", none) +
          worker_row("Code Root Scanning", none) + worker_row("Object Copy", copy) +
          worker_row("Termination", termination);
  if (!jdk7) text += uncounted("Termination Attempts");
  return text + worker_row("GC Worker Other", other) + worker_row("GC Worker Total", total) +
         worker_row("GC Worker End", end, /*has_sum=*/false);
}

std::string phase_tree(const CollectionEvent& collection, bool jdk7) {
  const double parallel =
      step_seconds(collection, hotspot::kMergeStep) + step_seconds(collection, hotspot::kEvacuateStep);
  std::string text = fmt::format("   [Parallel Time: {:.1f} ms, GC Workers: {}]\n{}", parallel * 1000,
                                 collection.workers.size(), worker_rows(collection, parallel, jdk7));
  const auto add = [&](int indent, std::string_view name, double seconds = 0) {
    text += fmt::format("{:{}}[{}: {:.1f} ms]\n", "", indent, name, seconds * 1000);
  };
  for (const char* name : {"Code Root Fixup", jdk7 ? "Code Root Migration" : "Code Root Purge", "Clear CT"})
    add(3, name);
  add(3, "Other", collection.seconds - parallel);

  // One step frees the regions and mends those that failed, which is then nearly all of it.
  const double freeing = step_seconds(collection, hotspot::kFreeStep);
  const bool shows_failure = collection.promotion_failed && !jdk7;
  if (shows_failure) add(6, "Evacuation Failure", freeing);
  for (const char* name : {"Choose CSet", "Ref Proc", "Ref Enq"}) add(6, name);
  if (!jdk7) {
    for (const char* name : {"Redirty Cards", "Humongous Register", "Humongous Reclaim"}) add(6, name);
  }
  add(6, "Free CSet", shows_failure ? 0 : freeing);
  return text;
}

class ClassicRegions final : public ClassicLayout {
 public:
  explicit ClassicRegions(const ClassicWords& words) : words_{words} {}

  std::string record_text(LogRecord record) const override;
  std::string before_record(LogRecord record) override;
  std::string after_record(LogRecord record) override;
  std::string phase_start(const ConcurrentPhase& phase) const override {
    return phase_line(phase, /*has_ended=*/false);
  }
  std::string phase_end(const ConcurrentPhase& phase, const std::string& /*sizing*/) const override {
    return phase_line(phase, /*has_ended=*/true);
  }

 private:
  std::string phase_line(const ConcurrentPhase& phase, bool has_ended) const;
  std::string abort_line(double seconds) const;
  bool is_on() const { return *words_.flags.print_gc_details || *words_.flags.print_gc; }

  const ClassicWords& words_;
  bool is_marking_ = false;  ///< From the pause that starts a cycle to its cleanup.
};

std::string ClassicRegions::record_text(LogRecord record) const {
  const CollectionEvent& collection = record.front();
  const bool details = *words_.flags.print_gc_details;
  if (!is_on()) return words_.tenuring(collection);
  const std::string cause = words_.because(collection.cause);
  std::string text = words_.stamp(collection.start_seconds);
  std::string below;
  const std::size_t least = words_.jdk7 ? 10 : 100;
  if (collection.kind == hotspot::kRemark) {
    text += "[GC remark";
    // JDK 7 shows only how long the references took.
    for (const CollectionStep& step : steps_of(collection, {"Unloading"})) {
      if (details && (!words_.jdk7 || step.name == std::string_view{"GC ref-proc"}))
        text += ' ' + words_.step(step);
    }
  } else if (collection.kind == hotspot::kCleanup) {
    text += "[GC cleanup" + heap_sizes(collection, least);
  } else if (collection.kind == CollectionKind::kFull) {
    text += fmt::format("[Full GC{}{}{}", cause, words_.jdk7 ? "" : " ", heap_sizes(collection, least));
    if (details)
      below = fmt::format("{}{}\n", space_sizes(collection, least),
                          words_.jdk7 ? ", [Perm: 0K->0K(0K)]" : kMetaspacePart);
  } else {
    text += fmt::format("[GC pause{} ({}){}{}", cause, name_of(collection.kind),
                        collection.trigger != nullptr ? " (initial-mark)" : "", words_.tenuring(collection));
    if (collection.promotion_failed) text += details ? " (to-space exhausted)" : "--";
    if (details && collection.kind.is_young) {
      below = phase_tree(collection, words_.jdk7) + space_sizes(collection, least) + '\n';
    } else {
      text += heap_sizes(collection, least);
    }
  }
  return text + closing(collection.seconds) + '\n' + below;
}

std::string ClassicRegions::before_record(LogRecord record) {
  const CollectionEvent& collection = record.front();
  const bool replaces_cycle = collection.trigger != nullptr && std::exchange(is_marking_, true);
  return replaces_cycle ? abort_line(collection.start_seconds) : "";
}

std::string ClassicRegions::after_record(LogRecord record) {
  const CollectionEvent& collection = record.front();
  std::string text;
  if (*words_.flags.print_gc_details)
    text = cpu_times(collection.user_seconds, collection.system_seconds, collection.seconds);
  if (collection.interrupted_cycle && is_marking_)
    text += abort_line(collection.start_seconds + collection.seconds);
  if (collection.interrupted_cycle || collection.kind == hotspot::kCleanup) is_marking_ = false;
  return text;
}

std::string ClassicRegions::abort_line(double seconds) const {
  return is_on() ? words_.stamp(seconds) + "[GC concurrent-mark-abort]\n" : "";
}

std::string ClassicRegions::phase_line(const ConcurrentPhase& phase, bool has_ended) const {
  const std::string name = names_of(phase).classic;
  // The abort line stands for the end of an abandoned mark. Readers wait for the end of each other phase.
  if (!is_on() || name.empty() || (phase.abandoned && name == "mark")) return {};
  return fmt::format("{}[GC concurrent-{}{}\n", words_.stamp(phase.start_seconds + phase.seconds), name,
                     has_ended ? "-end" + closing(phase.seconds) : "-start]");
}

}  // namespace

std::unique_ptr<ClassicLayout> classic_regions(const ClassicWords& words) {
  return std::make_unique<ClassicRegions>(words);
}

}  // namespace gclab::detail
