#include <algorithm>
#include <climits>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/collectors/hotspot/logs/unified_lines.hpp>
#include <gclab/core/os/libc.hpp>

namespace gclab::detail {
namespace {

std::string host_name() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return name.data();
}

}  // namespace

void UnifiedLines::add(TagSet tags, double seconds, std::string_view message, LogLevel level) {
  if (!options_.shows(tags, level)) return;
  for (const Decorator decorator : options_.decorators) {
    const std::string text = decoration(decorator, tags, seconds, level);
    std::size_t& width = widths_[decorator];
    width = std::max(width, text.size());
    text_ += fmt::format("[{:{}}]", text, width);
  }
  text_ += fmt::format("{}{}\n", options_.decorators.empty() ? "" : " ", message);
}

void UnifiedLines::add_numbered(TagSet tags, double seconds, std::string_view message, LogLevel level) {
  add(tags, seconds, fmt::format("GC({}) {}", number_, message), level);
}

void UnifiedLines::add_cpu(double end, double user, double system, double real) {
  add_numbered(TagSet::kCpu, end, fmt::format("User={:.2f}s Sys={:.2f}s Real={:.2f}s", user, system, real));
}

std::string UnifiedLines::decoration(Decorator decorator, TagSet tags, double seconds, LogLevel level) const {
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
      return std::to_string(detail::kernel_thread_id());
    case Decorator::kLevel:
      return std::string{kLevelNames.at(static_cast<std::size_t>(level))};
    case Decorator::kTags:
      break;
  }
  return std::string{kTagSets.at(static_cast<std::size_t>(tags)).tags};
}

void UnifiedLines::flush() {
  output_->write(text_);
  text_.clear();
}

}  // namespace gclab::detail
