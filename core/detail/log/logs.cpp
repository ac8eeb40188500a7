#include <fmt/format.h>

#include <gclab/core/detail/log/classic_log.hpp>
#include <gclab/core/detail/log/logs.hpp>
#include <gclab/core/detail/log/unified_log.hpp>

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

}  // namespace

PendingLogs::PendingLogs(const HeapContext& heap, const HeapOptions& options, Clock::time_point born)
    : heap_{heap}, clock_{born}, standard_{std::string{kStandardOutput}, options} {
  const LogFlags& flags = heap.flags.get<LogFlags>();
  if (ClassicLog::is_wanted(flags)) {
    classic_.emplace(
        flags.file.empty() ? std::string{kStandardOutput} : expand_file_pattern(flags.file, "pid", clock_),
        options);
  }
  unified_.reserve(flags.unified.size());
  for (const XlogOutput& wanted : flags.unified)
    unified_.emplace_back(expand_file_pattern(wanted.path, "", clock_), options);
}

std::vector<std::unique_ptr<EventSink>> PendingLogs::begin(const LogStyle& style) && {
  // Logs may share a file, so all are emptied before the first line is written.
  for (LogOutput& output : unified_) output.begin();
  std::vector<std::unique_ptr<EventSink>> logs;
  if (classic_) {
    classic_->begin();
    logs.push_back(std::make_unique<ClassicLog>(heap_.flags, style, clock_, std::move(*classic_)));
  }
  const LogFlags& flags = heap_.flags.get<LogFlags>();
  if (*flags.print_compressed_oops_mode) standard_.write(describe_compression(heap_.memory));
  for (std::size_t index = 0; index < unified_.size(); ++index) {
    logs.push_back(
        std::make_unique<UnifiedLog>(heap_, flags.unified[index], style, clock_, std::move(unified_[index])));
  }
  return logs;
}

}  // namespace gclab::detail
