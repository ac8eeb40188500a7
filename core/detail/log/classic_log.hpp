// The log of JDK 7 and 8: -verbose:gc, -XX:+PrintGCDetails and their kin.
//
// Invariant: a pause is one write, and the times of its records add up to the pause.
#pragma once

#include <cstdint>
#include <string>

#include <gclab/core/detail/log/log_output.hpp>
#include <gclab/core/detail/log/log_parts.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/flags/log_flags.hpp>

namespace gclab::detail {

class ClassicLog final : public EventSink {
 public:
  /// Whether any flag asks for this log.
  static bool is_wanted(const LogFlags& flags);

  ClassicLog(const FlagSet& flags, LogStyle style, LogClock clock, LogOutput output);

  void on_pause(const PauseEvent& pause) override;
  void on_phase_start(const ConcurrentPhase& phase) override;
  void on_phase_end(const ConcurrentPhase& phase) override;
  void on_shutdown(const HeapUsage& usage) override;

 private:
  std::string record_text(LogRecord record) const;
  std::string brief(LogRecord record) const;
  std::string nested(LogRecord record) const;
  std::string flat(const CollectionEvent& collection) const;
  std::string marking(const CollectionEvent& collection) const;

  // In classic_regions.cpp.
  bool has_regions() const { return style_.layout == LogLayout::kRegions; }
  std::string among_regions(const CollectionEvent& collection) const;
  std::string among_regions(const ConcurrentPhase& phase, bool has_ended) const;

  static std::string closing(double seconds);
  static std::string times(double user, double system, double real);
  static std::string closing_with_times(LogRecord record);
  std::string stamp(double seconds) const;
  std::string opening(bool full, Cause cause, double seconds) const;
  std::string tenuring(const CollectionEvent& collection) const;
  std::string permanent(const CollectionEvent& collection) const;
  std::string sizing(const SizingReport& report, double seconds) const;
  std::string free_lists(std::string_view heading, const HeapUsage& usage) const;
  std::string application_time(double until_seconds) const;
  std::string heap_at_gc(std::string_view heading, const HeapUsage& usage) const;
  void count(LogRecord record);

  const LogFlags& flags_;
  bool jdk7_;
  bool prints_cause_;
  LogStyle style_;
  LogClock clock_;
  LogOutput output_;

  std::uint64_t invocations_ = 0;
  std::uint64_t full_invocations_ = 0;
  double resumed_seconds_ = 0;
};

}  // namespace gclab::detail
