// A run on a JVM, be it of a twin or of a real program: what it starts from, and what is learnt of it.
#pragma once

#include <gclab/bench/jvm/logs/gc_log.hpp>
#include <gclab/bench/jvm/options.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench::jvm {

/// A twin's, and also that of -XX:+ExitOnOutOfMemoryError.
inline constexpr int kOutOfMemoryStatus = 3;

struct JvmJob {
  Jdk jdk;
  Options options;
  Settings settings{jdk, options};
  std::vector<unsigned> worker_cpus{};  ///< By worker; empty if they are not to be pinned.
};

struct JvmRun {
  RunResult result;                            ///< Its totals have no events yet.
  GcLog log;                                   ///< Those of the window, with times from its opening.
  std::optional<double> window_start_seconds;  ///< On the clock of the log.
  std::vector<std::string> command;
  bool is_pinned = false;
  bool knows_gc_cpu = false;
  std::optional<Bytes> in_large_pages;
  std::string compressed_references;  ///< Their mode, in the JVM's words, if it tells.
};

}  // namespace gclab::bench::jvm
