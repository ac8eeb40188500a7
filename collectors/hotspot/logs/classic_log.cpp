#include <utility>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_log.hpp>

namespace gclab::detail {
namespace {

/// HotSpot's line for the two decisions that weigh the costs; nothing for the others.
std::string costs_line(const SizingInputs& inputs, const SizingDecision& decision) {
  const std::string_view subject = decision.subject;
  if (subject != "eden" && subject != "old_room") return {};
  return fmt::format(
      "PSAdaptiveSizePolicy::compute_{0}: costs minor_time: {2:f} major_cost: {3:f} mutator_cost: {4:f} "
      "throughput_goal: {5:f} old_{1}_size: {6} desired_{1}_size: {7}\n",
      subject == "eden" ? "eden_space_size" : "old_gen_free_space", subject == "eden" ? "eden" : "promo",
      inputs.young_cost, inputs.full_cost, std::max(0.0, 1 - inputs.young_cost - inputs.full_cost),
      inputs.throughput_goal, decision.from, decision.to);
}

/// `when` is "before" or "after".
std::string histogram_block(const std::optional<Histogram>& histogram, std::string_view when) {
  if (!histogram) return {};
  std::string text = fmt::format(
      "[Class Histogram ({} full gc): \n num     #instances         #bytes  class name\n{:-<46}\n", when, "");
  TypeCount total;
  std::size_t rank = 0;
  for (const auto& [name, objects, bytes] : histogram->types) {
    text += fmt::format("{:4}: {:13} {:14}  {}\n", ++rank, objects, bytes.count, name);
    total.objects += objects;
    total.bytes += bytes;
  }
  return text + fmt::format("Total {:13} {:14}\n, {:.7f} secs]\n", total.objects, total.bytes.count,
                            histogram->seconds);
}

/// That of PrintAdaptiveSizePolicy.
std::string sizing_block(const SizingReport& report, double seconds, std::uint64_t collection) {
  if (report.decisions.empty()) return {};
  std::string text = fmt::format("AdaptiveSizeStart: {:.3f} collection: {} \n", seconds, collection);
  for (const SizingDecision& decision : report.decisions) {
    if (report.inputs) text += costs_line(*report.inputs, decision);
    text += fmt::format("AdaptiveSizePolicy::{}: {} -> {} ({})\n", decision.subject, decision.from,
                        decision.to, decision.reason);
  }
  return text + fmt::format("AdaptiveSizeStop: collection: {} \n", collection);
}

}  // namespace

bool ClassicLog::is_wanted(const LogFlags& flags) {
  return !flags.file.empty() || *flags.print_gc || *flags.print_gc_details || *flags.print_heap_at_gc ||
         *flags.print_tenuring_distribution || *flags.print_gc_application_stopped_time ||
         *flags.print_gc_application_concurrent_time || *flags.print_fls_statistics > 0 ||
         *flags.print_adaptive_size_policy || *flags.print_histogram_before || *flags.print_histogram_after;
}

ClassicLog::ClassicLog(const HeapContext& heap, LogStyle style, LogClock clock,
                       std::shared_ptr<LogOutput> output)
    : words_{heap.flags, clock},
      summary_form_{words_.jdk7                  ? SummaryForm::kJdk7
                    : heap.sizes.compressed_refs ? SummaryForm::kJdk8
                                                 : SummaryForm::kJdk8WithoutClassSpace},
      style_{std::move(style)},
      layout_{style_.layout == LogLayout::kRegions ? classic_regions(words_)
                                                   : classic_generations(words_, style_)},
      output_{std::move(output)} {}

void ClassicLog::on_pause(const PauseEvent& pause) {
  std::string text = application_time(pause.start_seconds);
  if (const char* const caveat = words_.clock.caveat()) text += fmt::format("{}\n", caveat);
  for (const LogRecord record : records_of(pause, style_.layout)) {
    if (is_of_cycle(record.front())) {
      text += layout_->record_text(record) + layout_->after_record(record);
      if (record.front().kind == hotspot::kInitialMark) ++full_invocations_;
      if (record.front().kind == hotspot::kCleanup) ++invocations_;
      continue;
    }
    text += layout_->before_record(record);
    const bool counts_first = style_.layout == LogLayout::kFlat;
    if (counts_first) count(record);
    text += heap_at_gc("{Heap before", record.front().before);
    text += histogram_block(record.back().histogram_before, "before");
    text += layout_->record_text(record);
    text += histogram_block(record.back().histogram_after, "after");
    if (!counts_first) count(record);
    for (const CollectionEvent& collection : record)
      text += sizing(collection.sizing, collection.start_seconds + collection.seconds);
    if (*words_.flags.print_heap_at_gc) text += heap_at_gc("Heap after", settled(record.back())) + "}\n";
    text += layout_->after_record(record);
  }
  resumed_seconds_ = pause.start_seconds + pause.seconds;
  if (*words_.flags.print_gc_application_stopped_time) {
    text += fmt::format(
        "{}Total time for which application threads were stopped: {:.7f} seconds, "
        "Stopping threads took: {:.7f} seconds\n",
        words_.stamp(resumed_seconds_), pause.seconds, pause.stopping_seconds);
  }
  output_->write(text);
}

void ClassicLog::on_phase_start(const ConcurrentPhase& phase) { output_->write(layout_->phase_start(phase)); }

void ClassicLog::on_phase_end(const ConcurrentPhase& phase) {
  output_->write(layout_->phase_end(phase, sizing(phase.sizing, phase.start_seconds + phase.seconds)));
}

void ClassicLog::on_shutdown(const HeapUsage& usage) {
  output_->write((*words_.flags.print_gc_details ? "Heap\n" + summary(usage) : "") +
                 application_time(words_.clock.now()));
}

std::string ClassicLog::sizing(const SizingReport& report, double seconds) const {
  return *words_.flags.print_adaptive_size_policy ? sizing_block(report, seconds, invocations_) : "";
}

std::string ClassicLog::application_time(double until_seconds) const {
  if (!*words_.flags.print_gc_application_concurrent_time) return {};
  return fmt::format("{}Application time: {:.7f} seconds\n", words_.stamp(until_seconds),
                     until_seconds - resumed_seconds_);
}

std::string ClassicLog::summary(const HeapUsage& usage) const {
  return as_lines(summary_rows(usage, style_, summary_form_));
}

std::string ClassicLog::heap_at_gc(std::string_view heading, const HeapUsage& usage) const {
  if (!*words_.flags.print_heap_at_gc) return {};
  return fmt::format("{} GC invocations={} (full {}):\n{}", heading, invocations_, full_invocations_,
                     summary(usage));
}

void ClassicLog::count(LogRecord record) {
  ++invocations_;
  if (is_full(record.back())) ++full_invocations_;
}

}  // namespace gclab::detail
