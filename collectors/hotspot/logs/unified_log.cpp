#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/unified_log.hpp>
#include <gclab/core/flags/memory_flags.hpp>

namespace gclab::detail {
namespace {

std::string in_largest_exact_unit(Bytes size) {
  for (const auto& [unit, letter] : {std::pair{1_GiB, 'G'}, {1_MiB, 'M'}, {1_KiB, 'K'}}) {
    if (align_down(size, unit) == size) return fmt::format("{}{}", size / unit, letter);
  }
  return fmt::format("{}B", size.count);
}

std::string_view describe(ReferenceMode mode) {
  constexpr std::array kNames{"Enabled (32-bit)", "Enabled (Zero based)", "Enabled (Non-zero based)",
                              "Disabled"};
  return kNames.at(static_cast<std::size_t>(mode));
}

std::vector<std::string> configuration_of(const HeapContext& heap) {
  const HeapSizes& sizes = heap.sizes;
  std::vector<std::string> lines{
      fmt::format("Compressed Oops: {}", describe(heap.memory.format().mode())),
      "Heap Min Capacity: " + in_largest_exact_unit(sizes.heap.minimum),
      "Heap Initial Capacity: " + in_largest_exact_unit(sizes.heap.initial),
      "Heap Max Capacity: " + in_largest_exact_unit(sizes.heap.maximum),
      *heap.flags.get<MemoryFlags>().always_pre_touch ? "Pre-touch: Enabled" : "Pre-touch: Disabled"};
  if (sizes.region_size != 0_B)
    lines.insert(lines.begin() + 1, "Heap Region Size: " + in_largest_exact_unit(sizes.region_size));
  if (sizes.parallel_gc_threads > 0) {
    lines.push_back(fmt::format("Parallel Workers: {}", sizes.parallel_gc_threads));
  }
  if (sizes.conc_gc_threads > 0)
    lines.push_back(fmt::format("Concurrent Workers: {}", sizes.conc_gc_threads));
  return lines;
}

/// HotSpot gives these no cause, and the number of their cycle.
bool is_marking(const CollectionEvent& collection) {
  return collection.kind == hotspot::kInitialMark || collection.kind == hotspot::kRemark ||
         collection.kind == hotspot::kCleanup;
}

std::string title_of(const CollectionEvent& collection) {
  std::string title =
      "Pause " + (collection.kind == hotspot::kMixed ? "Young" : title_case(collection.kind.name));
  if (collection.collection_set) {
    title += collection.kind == hotspot::kMixed          ? " (Mixed)"
             : collection.trigger != nullptr             ? " (Concurrent Start)"
             : collection.collection_set->prepares_mixed ? " (Prepare Mixed)"
                                                         : " (Normal)";
  }
  return is_marking(collection) ? title : fmt::format("{} ({})", title, name_of(collection.cause));
}

}  // namespace

UnifiedLog::UnifiedLog(const HeapContext& heap, XlogOutput options, LogStyle style, LogClock clock,
                       std::shared_ptr<LogOutput> output)
    : lines_{std::move(options), clock, std::move(output)},
      style_{std::move(style)},
      layout_{style_.layout == LogLayout::kRegions ? unified_regions(lines_, heap.sizes)
                                                   : unified_generations(lines_, style_)} {
  const double now = lines_.now();
  lines_.add(TagSet::kGc, now, "Using " + (style_.title.empty() ? heap.sizes.collector : style_.title));
  for (const std::string& line : configuration_of(heap)) lines_.add(TagSet::kInit, now, line);
  lines_.flush();
}

void UnifiedLog::on_pause(const PauseEvent& pause) {
  lines_.add_caveat(pause.start_seconds);
  for (const LogRecord record : records_of(pause, style_.layout)) {
    for (const CollectionEvent& collection : record) add_collection(collection, record);
  }
  lines_.flush();
}

void UnifiedLog::write_phase(const ConcurrentPhase& phase, bool has_ended) {
  layout_->add_phase(phase, has_ended);
  lines_.flush();
}

void UnifiedLog::on_shutdown(const HeapUsage& usage) {
  const double now = lines_.now();
  lines_.add(TagSet::kExit, now, "Heap");
  for (const std::string& row : summary_rows(usage, style_, SummaryForm::kJdk17))
    lines_.add(TagSet::kExit, now, row);
  lines_.flush();
}

void UnifiedLog::add_collection(const CollectionEvent& collection, LogRecord record) {
  layout_->before_collection(collection);
  if (collection.trigger != nullptr) began_with_own_pause_ = is_of_cycle(collection);
  const bool shares_number = began_with_own_pause_ && is_of_cycle(collection);
  if (collection.kind == hotspot::kInitialMark || (shares_number && collection.trigger != nullptr)) {
    lines_.turn_to_new_cycle();
  } else if (is_marking(collection) || shares_number) {
    lines_.return_to_cycle();
  } else {
    lines_.turn_to_new_collection();
    if (collection.trigger != nullptr) lines_.forget_cycle();
  }
  const std::string title = title_of(collection);
  const double end = collection.start_seconds + collection.seconds;
  const Occupancy after = whole_of(settled(collection));

  lines_.add_numbered(TagSet::kStart, collection.start_seconds, title);
  layout_->add_opening(collection);
  if (collection.tenuring && collection.tenuring_threshold) {
    add_ages(*collection.tenuring, *collection.tenuring_threshold, end);
  }
  layout_->add_details(collection, record, end);
  if (&collection == &record.back() && !is_of_cycle(collection)) {
    lines_.add_numbered(TagSet::kMetaspace, end,
                        "Metaspace: 0K(0K)->0K(0K) NonClass: 0K(0K)->0K(0K) Class: 0K(0K)->0K(0K)");
  }
  lines_.add_numbered(
      TagSet::kGc, end,
      fmt::format("{} {}M->{}M({}M) {:.3f}ms", title, whole_of(collection.before).used / 1_MiB,
                  after.used / 1_MiB, after.capacity / 1_MiB, collection.seconds * 1000));
  lines_.add_cpu(end, collection.user_seconds, collection.system_seconds, collection.seconds);
  layout_->after_collection(collection, end);
}

void UnifiedLog::add_ages(const Tenuring& tenuring, unsigned threshold, double seconds) {
  const std::string thresholds =
      fmt::format("threshold {} (max threshold {})", threshold, tenuring.max_threshold);
  lines_.add_numbered(
      TagSet::kAge, seconds,
      fmt::format("Desired survivor size {} bytes, new {}", tenuring.desired_survivor_size.count, thresholds),
      LogLevel::kDebug);
  lines_.add_numbered(TagSet::kAge, seconds, "Age table with " + thresholds, LogLevel::kTrace);
  for (const std::string& row : age_rows(tenuring))
    lines_.add_numbered(TagSet::kAge, seconds, row, LogLevel::kTrace);
}

}  // namespace gclab::detail
