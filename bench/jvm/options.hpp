// A user's flags as a JVM gets them, and what that JVM makes of them.
//
// Invariant: a flag reaches the JVM as it was typed, unless it is gclab's own or would take its log away from
// gclab.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/jvm/jdk.hpp>

namespace gclab::bench::jvm {

struct JvmCollector {
  std::string_view name;   ///< In gclab's words.
  std::string_view flag;   ///< That chooses it.
  std::string_view unset;  ///< The flag that must be off too, if any.
  std::string_view young;
  std::string_view old;
  bool works_in_pauses = true;  ///< If not, its workers run beside the mutators.
};

/// Such as -XX:+UseG1GC.
bool switches_collector(const std::string& flag);

struct Options {
  /// Throws ConfigError for a collector that no JVM has.
  explicit Options(const std::vector<std::string>& flags);

  std::vector<std::string> for_the_jvm;
  std::vector<std::string> pinning;     ///< gclab's flags for that, which it carries out from outside.
  std::optional<std::string> log_file;  ///< Of -Xloggc.
  std::vector<std::string> warnings;
  const JvmCollector* named_collector = nullptr;
  /// By name, spelled as in the provenance of gclab's own runs.
  std::map<std::string, std::string> given;

  /// `java` and its options, which the caller's own may follow.
  std::vector<std::string> command(const Jdk& jdk) const;
  /// The same, but it writes to no log file and touches no heap.
  std::vector<std::string> trial_command(const Jdk& jdk) const;
};

/// The values at which a JVM's flags arrive, ergonomics included.
class Settings {
 public:
  /// Starts the JVM once. Throws ConfigError if it refuses the options, or passes over their collector.
  Settings(const Jdk& jdk, const Options& options);

  const JvmCollector& collector() const { return *collector_; }
  /// These three take a flag that the JVM lacks as empty, off or zero.
  std::string text(std::string_view flag) const;
  bool is_on(std::string_view flag) const { return text(flag) == "true"; }
  std::uint64_t number(std::string_view flag) const;
  /// As gclab counts them: none under a collector that has no parallel phase.
  unsigned workers() const;
  /// The JVM's own.
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  std::map<std::string, std::string, std::less<>> values_;
  std::vector<std::string> warnings_;
  const JvmCollector* collector_ = nullptr;
};

}  // namespace gclab::bench::jvm
