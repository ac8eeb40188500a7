#include <utility>

#include <fmt/core.h>

#include <gclab/core/detail/log/classic_blocks.hpp>
#include <gclab/core/detail/log/classic_log.hpp>

namespace gclab::detail {
namespace {

bool is_full(const CollectionEvent& collection) { return collection.kind == CollectionKind::kFull; }

std::string lines(const std::vector<std::string>& rows) {
  std::string text;
  for (const std::string& row : rows) text += row + '\n';
  return text;
}

std::string change(Occupancy before, Occupancy after) {
  return fmt::format("{}K->{}K({}K)", before.used / 1_KiB, after.used / 1_KiB, after.capacity / 1_KiB);
}

std::string heap_change(LogRecord record) {
  return change(whole_of(record.front().before), whole_of(record.back().after));
}

std::string_view takeover(const CollectionEvent& collection) {
  if (!collection.interrupted_cycle) return {};
  return collection.cause == Cause::kExplicit ? " (concurrent mode interrupted)"
                                              : " (concurrent mode failure)";
}

std::string level(Occupancy occupancy) {
  return fmt::format("{}K({}K)", occupancy.used / 1_KiB, occupancy.capacity / 1_KiB);
}

}  // namespace

std::string ClassicLog::closing(double seconds) { return fmt::format(", {:.7f} secs]", seconds); }

std::string ClassicLog::times(double user, double system, double real) {
  return fmt::format(" [Times: user={:.2f} sys={:.2f}, real={:.2f} secs] \n", user, system, real);
}

std::string ClassicLog::closing_with_times(LogRecord record) {
  Lap sum{};
  for (const CollectionEvent& collection : record) {
    sum.seconds += collection.seconds;
    sum.user_seconds += collection.user_seconds;
    sum.system_seconds += collection.system_seconds;
  }
  return closing(sum.seconds) + times(sum.user_seconds, sum.system_seconds, sum.seconds);
}

bool ClassicLog::is_wanted(const LogFlags& flags) {
  return !flags.file.empty() || *flags.print_gc || *flags.print_gc_details || *flags.print_heap_at_gc ||
         *flags.print_tenuring_distribution || *flags.print_gc_application_stopped_time ||
         *flags.print_gc_application_concurrent_time || *flags.print_fls_statistics > 0 ||
         *flags.print_adaptive_size_policy || *flags.print_histogram_before || *flags.print_histogram_after;
}

ClassicLog::ClassicLog(const FlagSet& flags, LogStyle style, LogClock clock, LogOutput output)
    : flags_{flags.get<LogFlags>()},
      jdk7_{flags.dialect() == Dialect::kJdk7},
      prints_cause_{flags_.print_gc_cause.request().value_or(!jdk7_)},
      style_{std::move(style)},
      clock_{clock},
      output_{std::move(output)} {}

void ClassicLog::on_pause(const PauseEvent& pause) {
  std::string text = application_time(pause.start_seconds);
  for (const LogRecord record : records_of(pause, style_.layout)) {
    if (is_of_cycle(record.front())) {
      text += has_regions() ? among_regions(record.front()) : marking(record.front());
      if (record.front().kind == CollectionKind::kInitialMark) ++full_invocations_;
      continue;
    }
    const bool counts_first = style_.layout == LogLayout::kFlat;
    if (counts_first) count(record);
    text += heap_at_gc("{Heap before", record.front().before);
    text += histogram_block(record.back().histogram_before, "before");
    text += record_text(record);
    text += histogram_block(record.back().histogram_after, "after");
    if (!counts_first) count(record);
    for (const CollectionEvent& collection : record)
      text += sizing(collection.sizing, collection.start_seconds + collection.seconds);
    if (*flags_.print_heap_at_gc) text += heap_at_gc("Heap after", settled(record.back())) + "}\n";
  }
  resumed_seconds_ = pause.start_seconds + pause.seconds;
  if (*flags_.print_gc_application_stopped_time) {
    text += fmt::format(
        "{}Total time for which application threads were stopped: {:.7f} seconds, "
        "Stopping threads took: {:.7f} seconds\n",
        stamp(resumed_seconds_), pause.seconds, pause.stopping_seconds);
  }
  output_.write(text);
}

void ClassicLog::on_phase_start(const ConcurrentPhase& phase) {
  if (has_regions()) return output_.write(among_regions(phase, /*has_ended=*/false));
  if (!*flags_.print_gc_details || (jdk7_ && !*flags_.print_gc_time_stamps)) return;
  output_.write(
      fmt::format("{}[{}-concurrent-{}-start]\n", stamp(phase.start_seconds), style_.old.record, phase.name));
}

void ClassicLog::on_phase_end(const ConcurrentPhase& phase) {
  if (has_regions()) return output_.write(among_regions(phase, /*has_ended=*/true));
  if (const std::string text = sizing(phase.sizing, phase.start_seconds + phase.seconds); !text.empty())
    output_.write(text);
  if (!*flags_.print_gc_details) return;
  output_.write(fmt::format("{}[{}-concurrent-{}: {:.3f}/{:.3f} secs]{}",
                            stamp(phase.start_seconds + phase.seconds), style_.old.record, phase.name,
                            phase.active_seconds, phase.seconds,
                            times(phase.user_seconds, phase.system_seconds, phase.seconds)));
}

void ClassicLog::on_shutdown(const HeapUsage& usage) {
  const std::string summary = *flags_.print_gc_details ? "Heap\n" + lines(summary_rows(usage, style_)) : "";
  output_.write(summary + application_time(clock_.now()));
}

std::string ClassicLog::record_text(LogRecord record) const {
  if (has_regions()) return among_regions(record.front());
  if (*flags_.print_gc_details) {
    return style_.layout == LogLayout::kNested ? nested(record) : flat(record.front());
  }
  return free_lists("Before", record.front().before) +
         (*flags_.print_gc ? brief(record) : tenuring(record.front())) +
         free_lists("After", settled(record.back()));
}

std::string ClassicLog::brief(LogRecord record) const {
  std::string text;
  double skipped_seconds = 0;  // A skipped collection has no line; the next one takes its time.
  for (const CollectionEvent& collection : record) {
    if (collection.skipped) {
      skipped_seconds += collection.seconds;
      continue;
    }
    const double earlier = std::exchange(skipped_seconds, 0);
    text += opening(is_full(collection), collection.cause, collection.start_seconds - earlier);
    if (collection.promotion_failed && style_.layout == LogLayout::kFlat) text += style_.promotion_failed;
    text += tenuring(collection);
    if (!collection.promotion_failed || style_.sizes_after_failure)
      text += ' ' + heap_change({&collection, 1});
    text += closing(earlier + collection.seconds) + '\n';
  }
  return text;
}

std::string ClassicLog::nested(LogRecord record) const {
  const CollectionEvent& first = record.front();
  std::string text = opening(is_full(first) && !first.escalated, first.cause, first.start_seconds) +
                     free_lists("Before", first.before);
  for (const CollectionEvent& collection : record) {
    const auto generation = is_full(collection) ? old_of : young_of;
    if (generation(collection.after).capacity == 0_B) continue;  // A plug-in need not have both.
    text +=
        fmt::format("{}[{}{}{}{}: {}{}", stamp(collection.start_seconds),
                    (is_full(collection) ? style_.old : style_.young).record,
                    collection.promotion_failed ? style_.promotion_failed : "", takeover(collection),
                    tenuring(collection), change(generation(collection.before), generation(collection.after)),
                    closing(collection.seconds));
  }
  return text + ' ' + heap_change(record) + permanent(record.back()) +
         free_lists("After", settled(record.back())) + closing_with_times(record);
}

std::string ClassicLog::flat(const CollectionEvent& collection) const {
  std::string text = opening(is_full(collection), collection.cause, collection.start_seconds);
  if (collection.promotion_failed) text += style_.promotion_failed;
  text += fmt::format("{}{}[{}: {}] ", tenuring(collection), jdk7_ ? " " : "", style_.young.record,
                      change(young_of(collection.before), young_of(collection.after)));
  if (is_full(collection)) {
    text += fmt::format("[{}: {}] ", style_.old.record,
                        change(old_of(collection.before), old_of(collection.after)));
  }
  return text + heap_change({&collection, 1}) + permanent(collection) + closing_with_times({&collection, 1});
}

std::string ClassicLog::marking(const CollectionEvent& collection) const {
  const HeapUsage& usage = collection.after;
  std::string text = opening(/*full=*/false, collection.cause, collection.start_seconds);
  if (!*flags_.print_gc_details)
    return *flags_.print_gc
               ? fmt::format("{} {}{}\n", text, level(whole_of(usage)), closing(collection.seconds))
               : "";

  const bool remark = collection.kind == CollectionKind::kRemark;
  if (remark)
    text += fmt::format("[YG occupancy: {} K ({} K)]", usage.young_used() / 1_KiB,
                        usage.young_capacity() / 1_KiB);
  for (const auto& [name, start_seconds, seconds] : collection.steps)
    text += fmt::format("{}[{}{}", stamp(start_seconds), name, closing(seconds));
  return fmt::format("{}{}[1 {}-{}: {}] {}{}", text, jdk7_ ? " " : "", style_.old.record,
                     remark ? "remark" : "initial-mark", level(old_of(usage)), level(whole_of(usage)),
                     closing_with_times({&collection, 1}));
}

std::string ClassicLog::stamp(double seconds) const {
  std::string text;
  if (*flags_.print_gc_date_stamps) text += clock_.local_date(seconds) + ": ";
  if (*flags_.print_gc_time_stamps) text += fmt::format("{:.3f}: ", seconds);
  return text;
}

std::string ClassicLog::opening(bool full, Cause cause, double seconds) const {
  return fmt::format("{}[{}{}{}", stamp(seconds), full ? "Full GC" : "GC",
                     prints_cause_ ? fmt::format(" ({})", name_of(cause)) : "", jdk7_ ? "" : " ");
}

std::string ClassicLog::tenuring(const CollectionEvent& collection) const {
  if (!*flags_.print_tenuring_distribution || !collection.tenuring || !collection.tenuring_threshold)
    return {};
  return fmt::format("\nDesired survivor size {} bytes, new threshold {} (max {})\n{}",
                     collection.tenuring->desired_survivor_size.count, *collection.tenuring_threshold,
                     collection.tenuring->max_threshold, lines(age_rows(*collection.tenuring)));
}

std::string ClassicLog::permanent(const CollectionEvent& collection) const {
  const Occupancy after = spaces_of(collection.after, SpaceRole::kPermanent);
  if (!is_full(collection) || after.capacity == 0_B) return {};
  return fmt::format("{} [{}: {}]", style_.layout == LogLayout::kNested ? "," : "", style_.permanent.record,
                     change(spaces_of(collection.before, SpaceRole::kPermanent), after));
}

std::string ClassicLog::sizing(const SizingReport& report, double seconds) const {
  return *flags_.print_adaptive_size_policy ? sizing_block(report, seconds, invocations_) : "";
}

std::string ClassicLog::free_lists(std::string_view heading, const HeapUsage& usage) const {
  const std::optional<FreeBlocks> blocks = usage.free_blocks();
  if (*flags_.print_fls_statistics <= 0 || !blocks) return {};
  return fmt::format("{} GC:\n{}", heading, lines(free_list_rows(*blocks, *flags_.print_fls_statistics > 1)));
}

std::string ClassicLog::application_time(double until_seconds) const {
  if (!*flags_.print_gc_application_concurrent_time) return {};
  return fmt::format("{}Application time: {:.7f} seconds\n", stamp(until_seconds),
                     until_seconds - resumed_seconds_);
}

std::string ClassicLog::heap_at_gc(std::string_view heading, const HeapUsage& usage) const {
  if (!*flags_.print_heap_at_gc) return {};
  return fmt::format("{} GC invocations={} (full {}):\n{}", heading, invocations_, full_invocations_,
                     lines(summary_rows(usage, style_)));
}

void ClassicLog::count(LogRecord record) {
  ++invocations_;
  if (is_full(record.back())) ++full_invocations_;
}

}  // namespace gclab::detail
