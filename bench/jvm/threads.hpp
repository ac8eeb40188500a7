// A running JVM as the kernel sees it: what its threads are for, where they run, and what they have used.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include <gclab/core/base/units.hpp>

namespace gclab::bench::jvm {

enum class ThreadRole {
  kMain,        ///< It starts the mutators.
  kWorker,      ///< One of ParallelGCThreads.
  kPausing,     ///< Any other that works in pauses.
  kConcurrent,  ///< It collects beside the mutators.
  kOther        ///< Such as the compilers.
};

struct JvmThread {
  pid_t id;
  std::string name;
  ThreadRole role;
};

/// Since the process started.
struct ProcessUsage {
  double cpu_seconds = 0;
  double pause_cpu_seconds = 0;
  double concurrent_cpu_seconds = 0;
  bool has_thread_clocks = true;  ///< If not, those two are unknown.
  std::int64_t page_faults = 0;
  Bytes peak_rss;
};

class JvmProcess {
 public:
  explicit JvmProcess(pid_t id) : id_{id} {}

  /// Takes a line of a thread dump, for a JVM that does not name its threads to the kernel.
  void learn_name(const std::string& line);

  /// Those that exist now.
  std::vector<JvmThread> threads() const;
  ProcessUsage usage() const;
  Bytes in_large_pages() const;

  /// The CPUs are by worker. False unless there are as many workers, and the kernel has moved each.
  bool pin_workers(const std::vector<unsigned>& cpus) const;

 private:
  std::string read(const std::string& file) const;

  pid_t id_;
  std::map<pid_t, std::string> names_;
};

}  // namespace gclab::bench::jvm
