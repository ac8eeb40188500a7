// What runs a parallel phase. It promises little, so that any thread pool can be one.
#pragma once

#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/plugin/part.hpp>

namespace gclab {

class FlagSet;
struct HeapContext;
class Pinning;
class Warnings;

/// Any worker but one may be late, absent or run after the others. So a job holds no barrier, and hands out
/// its tasks itself, in ascending order.
struct Job {
  unsigned workers;  ///< Only those below this number may take part.
  std::size_t tasks;
  /// Runs the next `count` tasks, as far as there are any, and what they lead to.
  FunctionRef<void(unsigned worker, std::size_t count)> run_tasks;
  /// Runs all the tasks that are left, and then helps the other workers until they are done.
  FunctionRef<void(unsigned worker)> finish;
};

/// The references outlive the executor.
struct ExecutorSetup {
  const FlagSet& flags;
  unsigned workers;
  bool may_spin;  ///< Each worker has a CPU to itself.
  Pinning& pinning;
  Warnings& warnings;
  bool concurrent = false;  ///< The workers run concurrently with the mutators.
  HeapContext* heap = nullptr;
};

/// Its constructor throws ConfigError if the system refuses a thread.
class Executor : public Part<Executor, const ExecutorSetup> {
 public:
  static constexpr const char* kKind = "GCExecutor";

  /// Calls `finish` at least once, and either function as often as it likes, but never twice at a time for
  /// one worker. Returns when every call has.
  virtual void run(const Job& job) = 0;
};

}  // namespace gclab
