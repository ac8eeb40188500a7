#include <algorithm>
#include <climits>
#include <locale>
#include <utility>

#include <fmt/core.h>
#include <unistd.h>

#include <gclab/core/detail/log/unified_log.hpp>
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
  return lines;
}

std::string change(std::string_view name, Occupancy before, Occupancy after) {
  return fmt::format("{}: {}K({}K)->{}K({}K)", name, before.used / 1_KiB, before.capacity / 1_KiB,
                     after.used / 1_KiB, after.capacity / 1_KiB);
}

std::string title_of(const CollectionEvent& collection) {
  constexpr std::array kNames{"Young", "Full", "Initial Mark", "Remark", "Young", "Cleanup"};
  std::string title = fmt::format("Pause {}", kNames.at(static_cast<std::size_t>(collection.kind)));
  if (collection.collection_set) {
    title += collection.kind == CollectionKind::kMixed   ? " (Mixed)"
             : collection.trigger != nullptr             ? " (Concurrent Start)"
             : collection.collection_set->prepares_mixed ? " (Prepare Mixed)"
                                                         : " (Normal)";
  }
  return is_of_cycle(collection) ? title : fmt::format("{} ({})", title, name_of(collection.cause));
}

/// Such as "Concurrent Abortable Preclean".
std::string title_of(const ConcurrentPhase& phase) {
  std::string title = fmt::format("Concurrent-{}", phase.name);
  for (std::size_t dash = 0; (dash = title.find('-')) != std::string::npos;) {
    title[dash] = ' ';
    title[dash + 1] = std::toupper(title[dash + 1], std::locale::classic());
  }
  return title;
}

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

}  // namespace

UnifiedLog::UnifiedLog(const HeapContext& heap, XlogOutput options, LogStyle style, LogClock clock,
                       LogOutput output)
    : options_{std::move(options)}, style_{std::move(style)}, clock_{clock}, output_{std::move(output)} {
  const double now = clock_.now();
  add(TagSet::kGc, now, "Using " + (style_.title.empty() ? heap.sizes.collector : style_.title));
  for (const std::string& line : configuration_of(heap)) add(TagSet::kInit, now, line);
  flush();
}

void UnifiedLog::on_pause(const PauseEvent& pause) {
  for (const LogRecord record : records_of(pause, style_.layout)) {
    for (const CollectionEvent& collection : record) add_collection(collection, record);
  }
  flush();
}

void UnifiedLog::on_phase_start(const ConcurrentPhase& phase) {
  number_ = cycle_number_;
  has_regions() ? add_marking(phase, /*has_ended=*/false)
                : add_numbered(TagSet::kGc, phase.start_seconds, title_of(phase));
  flush();
}

void UnifiedLog::on_phase_end(const ConcurrentPhase& phase) {
  const double end = phase.start_seconds + phase.seconds;
  number_ = cycle_number_;
  if (has_regions()) {
    add_marking(phase, /*has_ended=*/true);
  } else {
    add_numbered(TagSet::kGc, end, fmt::format("{} {:.3f}ms", title_of(phase), phase.seconds * 1000));
    add_cpu(end, phase.user_seconds, phase.system_seconds, phase.seconds);
  }
  flush();
}

void UnifiedLog::on_shutdown(const HeapUsage& usage) {
  const double now = clock_.now();
  add(TagSet::kExit, now, "Heap");
  for (const std::string& row : summary_rows(usage, style_)) add(TagSet::kExit, now, row);
  flush();
}

void UnifiedLog::add_collection(const CollectionEvent& collection, LogRecord record) {
  const bool goes_on_with_cycle = is_of_cycle(collection) && collection.kind != CollectionKind::kInitialMark;
  number_ = goes_on_with_cycle ? cycle_number_ : numbers_given_++;
  if (collection.kind == CollectionKind::kInitialMark) cycle_number_ = number_;
  const std::string title = title_of(collection);
  const double end = collection.start_seconds + collection.seconds;
  const Occupancy after = whole_of(settled(collection));

  add_numbered(TagSet::kStart, collection.start_seconds, title);
  if (collection.tenuring && collection.tenuring_threshold) {
    add_ages(*collection.tenuring, *collection.tenuring_threshold, end);
  }
  if (collection.promotion_failed && !has_regions())
    add_numbered(TagSet::kPromotion, end, "Promotion failed");
  if (&collection == &record.back() && !is_of_cycle(collection))
    has_regions() ? add_regions(collection, end)
                  : add_generations(record.front().before, settled(collection), end);
  add_numbered(TagSet::kGc, end,
               fmt::format("{} {}M->{}M({}M) {:.3f}ms", title, whole_of(collection.before).used / 1_MiB,
                           after.used / 1_MiB, after.capacity / 1_MiB, collection.seconds * 1000));
  add_cpu(end, collection.user_seconds, collection.system_seconds, collection.seconds);
  if (collection.interrupted_cycle) end_cycle(end);
  if (has_regions() && collection.trigger != nullptr) start_cycle(end);
}

void UnifiedLog::add_cpu(double end, double user, double system, double real) {
  add_numbered(TagSet::kCpu, end, fmt::format("User={:.2f}s Sys={:.2f}s Real={:.2f}s", user, system, real));
}

void UnifiedLog::add_ages(const Tenuring& tenuring, unsigned threshold, double seconds) {
  const std::string thresholds =
      fmt::format("threshold {} (max threshold {})", threshold, tenuring.max_threshold);
  add_numbered(
      TagSet::kAge, seconds,
      fmt::format("Desired survivor size {} bytes, new {}", tenuring.desired_survivor_size.count, thresholds),
      LogLevel::kDebug);
  add_numbered(TagSet::kAge, seconds, "Age table with " + thresholds, LogLevel::kTrace);
  for (const std::string& row : age_rows(tenuring))
    add_numbered(TagSet::kAge, seconds, row, LogLevel::kTrace);
}

void UnifiedLog::add_generations(const HeapUsage& before, const HeapUsage& after, double seconds) {
  const auto space = [&](std::string_view name, SpaceRole role) {
    return change(name, spaces_of(before, role), spaces_of(after, role));
  };
  if (young_of(after).capacity != 0_B) {
    add_numbered(TagSet::kHeap, seconds,
                 fmt::format("{} {} {}", change(style_.young.record, young_of(before), young_of(after)),
                             space("Eden", SpaceRole::kEden), space("From", SpaceRole::kFrom)));
  }
  if (old_of(after).capacity != 0_B) {
    add_numbered(TagSet::kHeap, seconds, space(style_.old.record, SpaceRole::kOld));
  }
}

void UnifiedLog::add_numbered(TagSet tags, double seconds, std::string_view message, LogLevel level) {
  add(tags, seconds, fmt::format("GC({}) {}", number_, message), level);
}

void UnifiedLog::add(TagSet tags, double seconds, std::string_view message, LogLevel level) {
  if (!options_.shows(tags, level)) return;
  for (const Decorator decorator : options_.decorators) {
    const std::string text = decoration(decorator, tags, seconds, level);
    std::size_t& width = widths_[decorator];
    width = std::max(width, text.size());
    text_ += fmt::format("[{:{}}]", text, width);
  }
  text_ += fmt::format("{}{}\n", options_.decorators.empty() ? "" : " ", message);
}

std::string UnifiedLog::decoration(Decorator decorator, TagSet tags, double seconds, LogLevel level) const {
  using namespace std::chrono_literals;
  switch (decorator) {
    case Decorator::kTime:
      return clock_.local_date(seconds);
    case Decorator::kUtcTime:
      return clock_.utc_date(seconds);
    case Decorator::kUptime:
      return fmt::format("{:.3f}s", seconds);
    case Decorator::kTimeMillis:
      return fmt::format("{}ms", clock_.system_time(seconds).time_since_epoch() / 1ms);
    case Decorator::kUptimeMillis:
      return fmt::format("{:.0f}ms", seconds * 1e3);
    case Decorator::kTimeNanos:
      return fmt::format("{}ns", clock_.steady_time(seconds).time_since_epoch() / 1ns);
    case Decorator::kUptimeNanos:
      return fmt::format("{:.0f}ns", seconds * 1e9);
    case Decorator::kHostName:
      return host_name();
    case Decorator::kPid:
      return std::to_string(getpid());
    case Decorator::kTid:
      return std::to_string(gettid());
    case Decorator::kLevel:
      return std::string{kLevelNames.at(static_cast<std::size_t>(level))};
    case Decorator::kTags:
      break;
  }
  return std::string{kTagSets.at(static_cast<std::size_t>(tags)).tags};
}

void UnifiedLog::flush() {
  output_.write(text_);
  text_.clear();
}

}  // namespace gclab::detail
