// One output of the unified log of later JDKs, in JDK 17's wording.
//
// Invariant: a pause is one write, though its lines carry the times at which things happened.
#pragma once

#include <memory>

#include <gclab/collectors/hotspot/logs/unified_layout.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab::detail {

class UnifiedLog final : public EventSink {
 public:
  /// Writes the lines that open the log.
  UnifiedLog(const HeapContext& heap, XlogOutput options, LogStyle style, LogClock clock,
             std::shared_ptr<LogOutput> output);

  void on_pause(const PauseEvent& pause) override;
  void on_phase_start(const ConcurrentPhase& phase) override { write_phase(phase, /*has_ended=*/false); }
  void on_phase_end(const ConcurrentPhase& phase) override { write_phase(phase, /*has_ended=*/true); }
  void on_shutdown(const HeapUsage& usage) override;

 private:
  void write_phase(const ConcurrentPhase& phase, bool has_ended);
  void add_collection(const CollectionEvent& collection, LogRecord record);
  void add_ages(const Tenuring& tenuring, unsigned threshold, double seconds);

  UnifiedLines lines_;
  LogStyle style_;
  std::unique_ptr<UnifiedLayout> layout_;
  bool began_with_own_pause_ = false;  ///< The last cycle did, and not with a young collection.
};

}  // namespace gclab::detail
