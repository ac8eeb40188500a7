// One output of the unified log of later JDKs, in JDK 17's wording.
//
// Invariant: a pause is one write, though its lines carry the times at which things happened.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include <gclab/core/collector.hpp>
#include <gclab/core/detail/log/log_output.hpp>
#include <gclab/core/detail/log/log_parts.hpp>
#include <gclab/core/detail/log/xlog_options.hpp>

namespace gclab::detail {

class UnifiedLog final : public EventSink {
 public:
  /// Writes the lines that open the log.
  UnifiedLog(const HeapContext& heap, XlogOutput options, LogStyle style, LogClock clock, LogOutput output);

  void on_pause(const PauseEvent& pause) override;
  void on_phase_start(const ConcurrentPhase& phase) override;
  void on_phase_end(const ConcurrentPhase& phase) override;
  void on_shutdown(const HeapUsage& usage) override;

 private:
  void add_collection(const CollectionEvent& collection, LogRecord record);
  void add_cpu(double end, double user, double system, double real);
  void add_ages(const Tenuring& tenuring, unsigned threshold, double seconds);
  void add_generations(const HeapUsage& before, const HeapUsage& after, double seconds);

  // In unified_regions.cpp.
  bool has_regions() const { return style_.layout == LogLayout::kRegions; }
  void add_regions(const CollectionEvent& collection, double seconds);
  void add_marking(const ConcurrentPhase& phase, bool has_ended);
  void start_cycle(double seconds);
  void end_cycle(double seconds);

  /// As add(), for a line about the current collection.
  void add_numbered(TagSet tags, double seconds, std::string_view message, LogLevel level = LogLevel::kInfo);
  void add(TagSet tags, double seconds, std::string_view message, LogLevel level = LogLevel::kInfo);
  std::string decoration(Decorator decorator, TagSet tags, double seconds, LogLevel level) const;
  void flush();

  XlogOutput options_;
  LogStyle style_;
  LogClock clock_;
  LogOutput output_;

  std::string text_;
  std::uint64_t numbers_given_ = 0;
  std::uint64_t number_ = 0;        ///< Of the collection or cycle that is being logged.
  std::uint64_t cycle_number_ = 0;  ///< A cycle's pauses and phases share one.
  std::optional<double> cycle_start_seconds_;
  std::map<Decorator, std::size_t> widths_;  ///< A decoration is padded to the widest so far.
};

}  // namespace gclab::detail
