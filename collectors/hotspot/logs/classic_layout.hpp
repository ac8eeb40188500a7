// What the classic log says of a collection or a phase, which differs between generations and regions.
#pragma once

#include <memory>
#include <string>

#include <gclab/collectors/hotspot/logs/classic_words.hpp>
#include <gclab/collectors/hotspot/logs/log_parts.hpp>

namespace gclab::detail {

/// Each gives whole lines, or nothing if the flags ask for none.
class ClassicLayout {
 public:
  virtual ~ClassicLayout() = default;

  virtual std::string record_text(LogRecord record) const = 0;
  /// These two stand outside the blocks that flags put around a record.
  virtual std::string before_record(LogRecord /*record*/) { return {}; }
  virtual std::string after_record(LogRecord /*record*/) { return {}; }
  virtual std::string phase_start(const ConcurrentPhase& phase) const = 0;
  /// `sizing` is the block on what the phase decided, for a layout that shows it.
  virtual std::string phase_end(const ConcurrentPhase& phase, const std::string& sizing) const = 0;
};

// The arguments outlive the result.
std::unique_ptr<ClassicLayout> classic_generations(const ClassicWords& words, const LogStyle& style);
std::unique_ptr<ClassicLayout> classic_regions(const ClassicWords& words);

}  // namespace gclab::detail
