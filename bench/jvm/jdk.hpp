// An installed JDK, as its own JVM describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gclab::bench::jvm {

struct Jdk {
  /// A JDK's folder, its `java`, or a bare command's name on PATH. Throws ConfigError: no such JDK, no javac,
  /// older than 8.
  static Jdk at(const std::string& where);

  std::filesystem::path home;
  std::string version;  ///< Such as "25.0.3" or "1.8.0_472".
  int feature = 0;      ///< Such as 25 or 8.
  std::string vm;
  std::filesystem::path library;  ///< Its libjvm.so, which a study hashes.

  std::string tool(std::string_view name) const { return home / "bin" / name; }

  /// Whether `gclab run --java` would do something with it: this JVM accepts it (not as obsolete), or gclab
  /// does for it what it says (GCCollector, GCPinPolicy).
  bool knows(const std::string& flag) const;

  /// Starts the JVM once with the flags (no pre-touch), as `gclab run --java` would translate them, and gives
  /// its collector in gclab's words. Throws ConfigError, in the JVM's words, if it refuses them or lacks the
  /// collector.
  std::string collector_under(const std::vector<std::string>& flags) const;
};

bool has_twin(std::string_view workload);

}  // namespace gclab::bench::jvm
