// The lines of the unified log that differ between generations and regions.
#pragma once

#include <memory>

#include <gclab/collectors/hotspot/logs/log_parts.hpp>
#include <gclab/collectors/hotspot/logs/unified_lines.hpp>
#include <gclab/core/memory/sizes.hpp>

namespace gclab::detail {

class UnifiedLayout {
 public:
  virtual ~UnifiedLayout() = default;

  /// Before all of a collection's lines, and after the one that opens it.
  virtual void before_collection(const CollectionEvent& /*collection*/) {}
  virtual void add_opening(const CollectionEvent& /*collection*/) {}
  /// Before the line that sums up a collection of the record, which ended at `end`.
  virtual void add_details(const CollectionEvent& collection, LogRecord record, double end) = 0;
  /// After all of a collection's lines.
  virtual void after_collection(const CollectionEvent& /*collection*/, double /*end*/) {}
  virtual void add_phase(const ConcurrentPhase& phase, bool has_ended) = 0;
};

// The arguments outlive the result.
std::unique_ptr<UnifiedLayout> unified_generations(UnifiedLines& lines, const LogStyle& style);
std::unique_ptr<UnifiedLayout> unified_regions(UnifiedLines& lines, const HeapSizes& sizes);

}  // namespace gclab::detail
