// The log of JDK 7 and 8: -verbose:gc, -XX:+PrintGCDetails and their kin.
//
// Invariant: a pause is one write, and the times of its records add up to the pause.
#pragma once

#include <cstdint>
#include <string>

#include <gclab/collectors/hotspot/logs/classic_layout.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/plugin/heap_context.hpp>

namespace gclab::detail {

class ClassicLog final : public EventSink {
 public:
  /// Whether any flag asks for this log.
  static bool is_wanted(const LogFlags& flags);

  ClassicLog(const HeapContext& heap, LogStyle style, LogClock clock, std::shared_ptr<LogOutput> output);

  void on_pause(const PauseEvent& pause) override;
  void on_phase_start(const ConcurrentPhase& phase) override;
  void on_phase_end(const ConcurrentPhase& phase) override;
  void on_shutdown(const HeapUsage& usage) override;

 private:
  std::string sizing(const SizingReport& report, double seconds) const;
  std::string application_time(double until_seconds) const;
  std::string summary(const HeapUsage& usage) const;
  std::string heap_at_gc(std::string_view heading, const HeapUsage& usage) const;
  void count(LogRecord record);

  ClassicWords words_;
  SummaryForm summary_form_;
  LogStyle style_;
  std::unique_ptr<ClassicLayout> layout_;
  std::shared_ptr<LogOutput> output_;

  std::uint64_t invocations_ = 0;
  std::uint64_t full_invocations_ = 0;
  double resumed_seconds_ = 0;
};

}  // namespace gclab::detail
