#include <algorithm>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_log.hpp>
#include <gclab/collectors/hotspot/logs/counter_flags.hpp>
#include <gclab/collectors/hotspot/logs/logs.hpp>
#include <gclab/collectors/hotspot/logs/unified_log.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/sharing_flags.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::detail {
namespace {

/// Nothing for 64-bit references, as in HotSpot.
std::string describe_compression(const HeapMemory& memory) {
  const ReferenceMode mode = memory.format().mode();
  if (mode == ReferenceMode::kWide) return {};
  const Span heap = memory.whole();
  const auto [base, shift] = memory.format().narrow();
  std::string guard;
  std::string encoding = mode == ReferenceMode::kUnscaled ? "32-bit" : "Zero based";
  if (mode == ReferenceMode::kHeapBased) {
    guard = fmt::format("Protected page at the reserved heap base: {:#018x} / {} bytes\n", base,
                        heap.start.bits - base);
    encoding = fmt::format("Non-zero based:{:#018x}", base);
  }
  if (shift != 0) encoding += fmt::format(", Oop shift amount: {}", shift);
  return fmt::format("{}heap address: {:#018x}, size: {} MB, Compressed Oops mode: {}\n", guard,
                     heap.start.bits, heap.size() / 1_MiB, encoding);
}

void refuse_clashes(const std::vector<LogFiles>& logs, const FlagSet& flags, const LogClock& clock) {
  const std::string counters = expand_file_pattern(*flags.get<CounterFlags>().file, "", clock);
  for (const LogFiles& log : logs) {
    log.keep_from("the counters", counters);
    log.keep_from("the shared archive", *flags.get<SharingFlags>().file);
    for (const LogFiles& other : logs) {
      if (!is_same_file(log.path(), other.path())) log.keep_from("another GC log", other.path());
    }
  }
}

void warn_of_rotation(const LogFlags& flags, Warnings& warnings) {
  if (!flags.rotates() && (*flags.use_rotation || flags.file_count.given() || flags.file_size.given())) {
    warnings.add(
        "GC log rotation is turned off: it needs -Xloggc:FILE, -XX:+UseGCLogFileRotation and "
        "-XX:NumberOfGCLogFiles above 0");
  } else if (*flags.file_size != 0_B && *flags.file_size < LogFlags::kLeastFileSize) {
    warnings.add("GCLogFileSize changed to minimum 8K");
  }
}

std::vector<std::shared_ptr<LogOutput>> open_outputs(const std::vector<LogFiles>& logs,
                                                     const HeapOptions& options, const LogClock& clock,
                                                     Warnings& warnings) {
  std::vector<std::shared_ptr<LogOutput>> outputs;
  for (const LogFiles& log : logs) {
    const auto same = std::ranges::find_if(outputs, [&](const auto& output) {
      return !log.is_stream() && is_same_file(log.path(), output->files().path());
    });
    outputs.push_back(same != outputs.end() ? *same
                                            : std::make_shared<LogOutput>(log, options, clock, warnings));
  }
  return outputs;
}

/// Tools know HotSpot's names alone, so what a collector does not name is logged under Serial's.
LogStyle completed(LogStyle style) {
  const auto complete = [](GenerationNames& names, const char* record, const char* summary) {
    if (names.record.empty()) names.record = record;
    if (names.summary.empty()) names.summary = summary;
  };
  complete(style.young, "DefNew", "def new generation");
  complete(style.old, "Tenured", "tenured generation");
  complete(style.permanent, "Perm ", "compacting perm gen");
  if (style.promotion_failed.empty()) style.promotion_failed = " (promotion failed) ";
  return style;
}

}  // namespace

PendingLogs::PendingLogs(HeapContext& heap, const HeapOptions& options)
    : heap_{heap},
      clock_{heap.clock},
      standard_{{std::string{kStandardOutput}, {}}, options, clock_, heap.warnings} {
  const LogFlags& flags = heap.flags.get<LogFlags>();
  const std::vector<LogFiles> logs = files_of_logs(flags, clock_);
  refuse_clashes(logs, heap.flags, clock_);
  warn_of_rotation(flags, heap.warnings);
  heap.wiring.histogram_before = *flags.print_histogram_before;
  heap.wiring.histogram_after = *flags.print_histogram_after;
  outputs_ = open_outputs(logs, options, clock_, heap.warnings);
}

std::vector<std::unique_ptr<EventSink>> PendingLogs::begin(const LogStyle& given) && {
  const LogStyle style = completed(given);
  for (const auto& output : outputs_) output->begin();
  const LogFlags& flags = heap_.flags.get<LogFlags>();
  std::vector<std::unique_ptr<EventSink>> logs;
  if (ClassicLog::is_wanted(flags))
    logs.push_back(std::make_unique<ClassicLog>(heap_, style, clock_, outputs_.back()));
  if (*flags.print_compressed_oops_mode) standard_.write(describe_compression(heap_.memory));
  for (std::size_t index = 0; index < flags.unified.size(); ++index)
    logs.push_back(std::make_unique<UnifiedLog>(heap_, flags.unified[index], style, clock_, outputs_[index]));
  return logs;
}

void set_earlier_logs_aside(const LogFlags& flags, Warnings& warnings) {
  const LogClock clock;
  std::vector<LogFiles> logs;
  for (const LogFiles& log : files_of_logs(flags, clock)) {
    // Opening a pipe and closing it again would send its reader away.
    if (!log.is_stream()) logs.emplace_back(log.path(), LogRotation{.numbers = log.rotation().numbers});
  }
  for (const auto& output : open_outputs(logs, {}, clock, warnings)) {
    if (output->has_earlier_text()) output->begin();
  }
}

}  // namespace gclab::detail
