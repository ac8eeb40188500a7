// The GC log that a JVM writes for gclab: which lines it gets, and which of its events are in the window.
//
// Invariant: it is one file, never rotated, and has only what a result needs.
#pragma once

#include <gclab/bench/base/child.hpp>
#include <gclab/bench/jvm/logs/gc_log.hpp>
#include <gclab/bench/jvm/options.hpp>

namespace gclab::bench::jvm {

class LogFile {
 public:
  /// The file of -Xloggc, or else one with no name. Throws if it cannot be written and read back.
  LogFile(const Jdk& jdk, const Options& options, const Settings& settings);

  /// For the JVM to inherit.
  std::FILE* file() const { return file_.get(); }
  /// They go after the user's.
  std::vector<std::string> options() const;

  void note_opening() { window_.from = size(); }
  void note_closing() { window_.to = size(); }

  /// Those that began and ended in the window, with times from its opening, which is given on the log's
  /// clock.
  GcLog events(double opening_seconds, double window_seconds) const;

  /// JDK 8 has only one log, so gclab's has taken what the user asked to see on standard output.
  void pass_on(std::FILE* output) const;

 private:
  std::uint64_t size() const;

  const Settings& settings_;
  bool is_unified_;
  bool is_named_;
  File file_;
  LogPart window_;
};

}  // namespace gclab::bench::jvm
