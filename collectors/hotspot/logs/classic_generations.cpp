// The classic log of a heap of generations, nested as Serial's or flat as Parallel's.
#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_layout.hpp>

namespace gclab::detail {
namespace {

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

std::string closing_with_times(LogRecord record) {
  Lap sum{};
  for (const CollectionEvent& collection : record) {
    sum.seconds += collection.seconds;
    sum.user_seconds += collection.user_seconds;
    sum.system_seconds += collection.system_seconds;
  }
  return closing(sum.seconds) + cpu_times(sum.user_seconds, sum.system_seconds, sum.seconds);
}

class ClassicGenerations final : public ClassicLayout {
 public:
  ClassicGenerations(const ClassicWords& words, const LogStyle& style) : words_{words}, style_{style} {}

  std::string record_text(LogRecord record) const override;
  std::string phase_start(const ConcurrentPhase& phase) const override;
  std::string phase_end(const ConcurrentPhase& phase, const std::string& sizing) const override;

 private:
  std::string brief(LogRecord record) const;
  std::string nested(LogRecord record) const;
  std::string flat(const CollectionEvent& collection) const;
  std::string marking(const CollectionEvent& collection) const;
  std::string opening(bool full, Cause cause, double seconds) const;
  std::string permanent(const CollectionEvent& collection) const;
  std::string free_lists(std::string_view heading, const HeapUsage& usage) const;

  const ClassicWords& words_;
  const LogStyle& style_;
};

std::string ClassicGenerations::record_text(LogRecord record) const {
  if (is_of_cycle(record.front())) return marking(record.front());
  if (*words_.flags.print_gc_details) {
    return style_.layout == LogLayout::kNested ? nested(record) : flat(record.front());
  }
  return free_lists("Before", record.front().before) +
         (*words_.flags.print_gc ? brief(record) : words_.tenuring(record.front())) +
         free_lists("After", settled(record.back()));
}

std::string ClassicGenerations::brief(LogRecord record) const {
  std::string text;
  for (const CollectionEvent& collection : without_skipped(record)) {
    text += opening(is_full(collection), collection.cause, collection.start_seconds);
    if (collection.promotion_failed && style_.layout == LogLayout::kFlat) text += style_.promotion_failed;
    text += words_.tenuring(collection);
    if (!collection.promotion_failed || style_.sizes_after_failure)
      text += ' ' + heap_change({&collection, 1});
    text += closing(collection.seconds) + '\n';
  }
  return text;
}

std::string ClassicGenerations::nested(LogRecord record) const {
  const CollectionEvent& first = record.front();
  std::string text = opening(is_full(first) && !first.escalated, first.cause, first.start_seconds) +
                     free_lists("Before", first.before);
  for (const CollectionEvent& collection : record) {
    const auto generation = is_full(collection) ? old_of : young_of;
    if (generation(collection.after).capacity == 0_B) continue;  // A plug-in need not have both.
    text += fmt::format("{}[{}{}{}{}: {}{}", words_.stamp(collection.start_seconds),
                        (is_full(collection) ? style_.old : style_.young).record,
                        collection.promotion_failed ? style_.promotion_failed : "", takeover(collection),
                        words_.tenuring(collection),
                        change(generation(collection.before), generation(collection.after)),
                        closing(collection.seconds));
  }
  return text + ' ' + heap_change(record) + permanent(record.back()) +
         free_lists("After", settled(record.back())) + closing_with_times(record);
}

std::string ClassicGenerations::flat(const CollectionEvent& collection) const {
  std::string text = opening(is_full(collection), collection.cause, collection.start_seconds);
  if (collection.promotion_failed) text += style_.promotion_failed;
  text += fmt::format("{}{}[{}: {}] ", words_.tenuring(collection), words_.jdk7 ? " " : "",
                      style_.young.record, change(young_of(collection.before), young_of(collection.after)));
  if (is_full(collection)) {
    text += fmt::format("[{}: {}] ", style_.old.record,
                        change(old_of(collection.before), old_of(collection.after)));
  }
  return text + heap_change({&collection, 1}) + permanent(collection) + closing_with_times({&collection, 1});
}

std::string ClassicGenerations::marking(const CollectionEvent& collection) const {
  const HeapUsage& usage = collection.after;
  std::string text = opening(/*full=*/false, collection.cause, collection.start_seconds);
  const bool details = *words_.flags.print_gc_details;
  if (!details && !*words_.flags.print_gc) return {};
  const bool remark = collection.kind == hotspot::kRemark;
  if (!remark && collection.kind != hotspot::kInitialMark) {
    // HotSpot has no such pause, so it gets a plain record under its own name.
    return fmt::format("{}{}({}) {}{}", text, words_.jdk7 ? " " : "", collection.kind.name,
                       heap_change({&collection, 1}),
                       details ? closing_with_times({&collection, 1}) : closing(collection.seconds) + '\n');
  }
  if (!details) return fmt::format("{} {}{}\n", text, level(whole_of(usage)), closing(collection.seconds));

  if (remark) {
    text += fmt::format("[YG occupancy: {} K ({} K)]", usage.young_used() / 1_KiB,
                        usage.young_capacity() / 1_KiB);
  }
  std::vector<const char*> idle;
  if (remark && !words_.jdk7) idle = {"class unloading", "scrub symbol table"};
  if (remark) idle.push_back("scrub string table");
  for (const CollectionStep& step : steps_of(collection, idle)) text += words_.step(step);
  return fmt::format("{}{}[1 {}-{}: {}] {}{}", text, words_.jdk7 ? " " : "", style_.old.record,
                     remark ? "remark" : "initial-mark", level(old_of(usage)), level(whole_of(usage)),
                     closing_with_times({&collection, 1}));
}

std::string ClassicGenerations::opening(bool full, Cause cause, double seconds) const {
  return fmt::format("{}[{}{}{}", words_.stamp(seconds), full ? "Full GC" : "GC", words_.because(cause),
                     words_.jdk7 ? "" : " ");
}

std::string ClassicGenerations::permanent(const CollectionEvent& collection) const {
  if (!is_full(collection)) return {};
  if (!words_.jdk7) return std::string{kMetaspacePart};
  const Occupancy after = spaces_of(collection.after, hotspot::kPermanent);
  return fmt::format("{} [{}: {}]", style_.layout == LogLayout::kNested ? "," : "", style_.permanent.record,
                     change(spaces_of(collection.before, hotspot::kPermanent), after));
}

std::string ClassicGenerations::free_lists(std::string_view heading, const HeapUsage& usage) const {
  const std::optional<FreeBlocks> blocks = usage.free_blocks();
  if (*words_.flags.print_fls_statistics <= 0 || !blocks) return {};
  return fmt::format("{} GC:\n{}", heading,
                     as_lines(free_list_rows(*blocks, *words_.flags.print_fls_statistics > 1)));
}

std::string ClassicGenerations::phase_start(const ConcurrentPhase& phase) const {
  if (!*words_.flags.print_gc_details || (words_.jdk7 && !*words_.flags.print_gc_time_stamps)) return {};
  return fmt::format("{}[{}-concurrent-{}-start]\n", words_.stamp(phase.start_seconds), style_.old.record,
                     phase.name);
}

std::string ClassicGenerations::phase_end(const ConcurrentPhase& phase, const std::string& sizing) const {
  if (!*words_.flags.print_gc_details) return sizing;
  return sizing + fmt::format("{}[{}-concurrent-{}: {:.3f}/{:.3f} secs]{}",
                              words_.stamp(phase.start_seconds + phase.seconds), style_.old.record,
                              phase.name, phase.active_seconds, phase.seconds,
                              cpu_times(phase.user_seconds, phase.system_seconds, phase.seconds));
}

}  // namespace

std::unique_ptr<ClassicLayout> classic_generations(const ClassicWords& words, const LogStyle& style) {
  return std::make_unique<ClassicGenerations>(words, style);
}

}  // namespace gclab::detail
