// The classic log of a heap of regions, in the words of JDK 8's G1.
#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <gclab/core/detail/log/classic_layout.hpp>
#include <gclab/core/detail/log/region_words.hpp>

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
  return fmt::format("   [Eden: {}->{} Survivors: {}->{} Heap: {}->{}]\n",
                     level(spaces_of(before, SpaceRole::kEden)), level(spaces_of(after, SpaceRole::kEden)),
                     rounded(before.used(SpaceRole::kFrom)), rounded(after.used(SpaceRole::kFrom)),
                     level(whole_of(before)), level(whole_of(after)));
}

std::string spread(std::string_view name, const CollectionEvent& collection,
                   double (*seconds)(const WorkerFigures&)) {
  std::vector<double> times;
  times.reserve(collection.workers.size());
  for (const WorkerFigures& worker : collection.workers) times.push_back(seconds(worker) * 1000);
  if (times.empty()) return {};
  const auto [least, most] = std::ranges::minmax(times);
  const double sum = std::accumulate(times.begin(), times.end(), 0.0);
  return fmt::format("      [{} (ms): Min: {:.1f}, Avg: {:.1f}, Max: {:.1f}, Diff: {:.1f}, Sum: {:.1f}]\n",
                     name, least, sum / static_cast<double>(times.size()), most, most - least, sum);
}

/// Roots, cards and copying are interleaved here, so all count as copying.
std::string phase_tree(const CollectionEvent& collection) {
  const double parallel = step_seconds(collection, kMergeStep) + step_seconds(collection, kEvacuateStep);
  return fmt::format(
      "   [Parallel Time: {:.1f} ms, GC Workers: {}]\n{}{}   [Other: {:.1f} ms]\n      [Free CSet: {:.1f} "
      "ms]\n",
      parallel * 1000, collection.workers.size(),
      spread("Object Copy", collection, [](const WorkerFigures& worker) { return worker.work_seconds; }),
      spread("Termination", collection,
             [](const WorkerFigures& worker) { return worker.steal_seconds + worker.termination_seconds; }),
      (collection.seconds - parallel) * 1000, step_seconds(collection, kFreeStep) * 1000);
}

class ClassicRegions final : public ClassicLayout {
 public:
  explicit ClassicRegions(const ClassicWords& words) : words_{words} {}

  std::string record_text(LogRecord record) const override;
  std::string phase_start(const ConcurrentPhase& phase) const override {
    return phase_line(phase, /*has_ended=*/false);
  }
  std::string phase_end(const ConcurrentPhase& phase, const std::string& /*sizing*/) const override {
    return phase_line(phase, /*has_ended=*/true);
  }

 private:
  std::string phase_line(const ConcurrentPhase& phase, bool has_ended) const;

  const ClassicWords& words_;
};

std::string ClassicRegions::record_text(LogRecord record) const {
  const CollectionEvent& collection = record.front();
  const bool details = *words_.flags.print_gc_details;
  if (!details && !*words_.flags.print_gc) return words_.tenuring(collection);
  const std::string cause = words_.because(collection.cause);
  std::string text = words_.stamp(collection.start_seconds);
  std::string below;
  const std::size_t least = words_.jdk7 ? 10 : 100;
  if (collection.kind == CollectionKind::kRemark) {
    text += "[GC remark";
    for (const auto& [name, start_seconds, seconds] : collection.steps)
      text += details ? fmt::format(" {}[{}{}", words_.stamp(start_seconds), name, closing(seconds)) : "";
  } else if (collection.kind == CollectionKind::kCleanup) {
    text += "[GC cleanup" + heap_sizes(collection, least);
  } else if (collection.kind == CollectionKind::kFull) {
    text += fmt::format("[Full GC{}{}{}", cause, words_.jdk7 ? "" : " ", heap_sizes(collection, least));
    if (details) below = space_sizes(collection, least);
  } else {
    text += fmt::format("[GC pause{} ({}){}{}", cause, name_of(collection.kind),
                        collection.trigger != nullptr ? " (initial-mark)" : "", words_.tenuring(collection));
    if (collection.promotion_failed) text += details ? " (to-space exhausted)" : "--";
    if (details) {
      below = phase_tree(collection) + space_sizes(collection, least);
    } else {
      text += heap_sizes(collection, least);
    }
  }
  text += closing(collection.seconds) + '\n';
  if (details)
    text += below + cpu_times(collection.user_seconds, collection.system_seconds, collection.seconds);
  if (collection.interrupted_cycle)
    text += words_.stamp(collection.start_seconds + collection.seconds) + "[GC concurrent-mark-abort]\n";
  return text;
}

std::string ClassicRegions::phase_line(const ConcurrentPhase& phase, bool has_ended) const {
  const std::string_view name = names_of(phase).classic;
  if ((!*words_.flags.print_gc_details && !*words_.flags.print_gc) || name.empty() || phase.abandoned)
    return {};
  return fmt::format("{}[GC concurrent-{}{}\n", words_.stamp(phase.start_seconds + phase.seconds), name,
                     has_ended ? "-end" + closing(phase.seconds) : "-start]");
}

}  // namespace

std::unique_ptr<ClassicLayout> classic_regions(const ClassicWords& words) {
  return std::make_unique<ClassicRegions>(words);
}

}  // namespace gclab::detail
