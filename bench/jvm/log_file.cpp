#include <algorithm>
#include <fstream>
#include <system_error>

#include <fmt/format.h>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/jvm/log_file.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench::jvm {
namespace {

File open_log(const std::optional<std::string>& name) {
  std::error_code ignored;
  if (name && std::filesystem::exists(*name, ignored) && !std::filesystem::is_regular_file(*name, ignored))
    throw ConfigError{
        fmt::format("-Xloggc:{} must be a regular file: a JVM's pauses are read from it", *name)};
  File file{name ? std::fopen(name->c_str(), "we") : std::tmpfile()};
  if (!file)
    throw std::system_error{errno, std::generic_category(), "cannot write " + name.value_or("the JVM's log")};
  return file;
}

std::string_view tags_for(const JvmCollector& collector) {
  if (collector.name == "g1") return "gc,gc+heap,gc+marking";
  if (collector.name == "zgc") return "gc,gc+start,gc+phases";
  if (collector.name == "shenandoah") return "gc,gc+stats";
  if (collector.name == "serial") return "gc,gc+heap,gc+promotion,gc+age=debug";
  return "gc,gc+heap,gc+promotion";
}

/// The part of each stall in which the world was stopped anyway.
void note_pauses_in_stalls(GcLog& log) {
  const auto end_of = [](const LoggedPause& pause) {
    return pause.back().start_seconds + pause.back().seconds;
  };
  for (StallEvent& stall : log.stalls) {
    const double end = stall.start_seconds + stall.seconds;
    for (auto pause = std::ranges::upper_bound(log.pauses, stall.start_seconds, {}, end_of);
         pause != log.pauses.end() && pause->front().start_seconds < end; ++pause) {
      stall.paused_seconds +=
          std::min(end, end_of(*pause)) - std::max(stall.start_seconds, pause->front().start_seconds);
    }
    stall.paused_seconds = std::min(stall.paused_seconds, stall.seconds);
  }
}

}  // namespace

LogFile::LogFile(const Jdk& jdk, const Options& options, const Settings& settings)
    : settings_{settings},
      is_unified_{jdk.feature > 8},
      is_named_{options.log_file.has_value()},
      file_{open_log(options.log_file)} {}

std::vector<std::string> LogFile::options() const {
  const std::string name = inherited_name(file());
  if (is_unified_) {
    return {fmt::format("-Xlog:{}:file={}:uptime,timenanos,level,tags:filecount=0",
                        tags_for(settings_.collector()), name)};
  }
  std::vector<std::string> words{"-Xloggc:" + name, "-XX:-UseGCLogFileRotation", "-XX:+PrintGCCause"};
  // G1's details are 25 lines, which it writes with the world stopped.
  if (settings_.collector().name != "g1") words.emplace_back("-XX:+PrintGCDetails");
  return words;
}

std::uint64_t LogFile::size() const { return std::filesystem::file_size(inherited_name(file())); }

GcLog LogFile::events(double opening_seconds, double window_seconds) const {
  std::ifstream text{inherited_name(file())};
  const Bytes region_size{settings_.collector().name == "g1" ? settings_.number("G1HeapRegionSize") : 0};
  GcLog log = is_unified_ ? read_unified_log(text, window_, region_size) : read_jdk8_log(text, window_);

  const double rounding = is_unified_ ? 0 : 0.002;  // Of JDK 8's stamps, and of their origin.
  const auto is_outside = [&](const auto& event) {
    const double start = event.start_seconds - opening_seconds;
    return start < -rounding || start + event.seconds > window_seconds + rounding;
  };
  const auto move = [&](auto& event) {
    event.start_seconds = std::max(0.0, event.start_seconds - opening_seconds);
  };
  // JDK 8 writes a pause as it begins, so there the log's two sizes have settled which are inside.
  if (is_unified_) std::erase_if(log.pauses, [&](const LoggedPause& pause) { return is_outside(pause[0]); });
  std::erase_if(log.phases, is_outside);
  std::erase_if(log.stalls, is_outside);
  note_pauses_in_stalls(log);
  for (LoggedPause& pause : log.pauses) std::ranges::for_each(pause, move);
  std::ranges::for_each(log.phases, move);
  std::ranges::for_each(log.stalls, move);
  return log;
}

void LogFile::pass_on(std::FILE* output) const {
  if (is_unified_ || is_named_ || !(settings_.is_on("PrintGC") || settings_.is_on("PrintGCDetails"))) return;
  std::fputs(read_text(inherited_name(file())).c_str(), output);
  std::fflush(output);
}

}  // namespace gclab::bench::jvm
