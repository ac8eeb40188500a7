// What the readers of the two formats share: the pieces of a line, and following a concurrent cycle.
#pragma once

#include <string>
#include <string_view>

#include <gclab/bench/jvm/logs/gc_log.hpp>

namespace gclab::bench::jvm {

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

/// What follows the first `marker`; empty without one.
std::string_view after(std::string_view text, std::string_view marker);

/// That the text starts with, after any spaces.
std::optional<double> leading_number(std::string_view text);

/// The 1.5 of "... 1.5ms", for the unit "ms".
std::optional<double> trailing_number(std::string_view text, std::string_view unit);

/// The first "5M->4M(19M)" in the text. Either size may have a capacity or a percentage, and a lone
/// "4M(19M)" has not changed.
std::optional<Occupancy> occupancy_in(std::string_view text);

/// What is inside each outermost pair of parentheses.
std::vector<std::string_view> parenthesised(std::string_view text);

/// A copy that lives as long as the process, as the names in events must.
const char* lasting(std::string_view name);

class LogReader {
 public:
  virtual ~LogReader() = default;

  /// Lines before the part are read too, for the causes and cycles that reach into it.
  GcLog read(std::istream& text, LogPart part) &&;

 protected:
  virtual void read_line(std::string_view line) = 0;

  void add_pause(LoggedPause pause);
  void add_phase(std::string_view name, double end_seconds, double seconds);
  void complete_cycle();
  void abandon_cycle() { in_cycle_ = false; }

  /// The pause of a collection inside which the log shows another. A young collection that hands over to a
  /// full one without having run is left out, as in gclab's own results.
  static LoggedPause nest(LoggedCollection outer, LoggedCollection inner, bool young_has_run);

  GcLog log_;

 private:
  bool in_cycle_ = false;
};

}  // namespace gclab::bench::jvm
