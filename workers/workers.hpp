// A collector's workers, and the two kinds of phase that they run: independent tasks, and a trace whose
// tasks make more tasks. Work is always claimed, never dealt out by worker number (see executor.hpp).
#pragma once

#include <memory>
#include <vector>

#include <gclab/core/events.hpp>
#include <gclab/core/flags/flag.hpp>
#include <gclab/core/function_ref.hpp>
#include <gclab/workers/executor.hpp>
#include <gclab/workers/work_queue.hpp>

namespace gclab {

struct HeapContext;

namespace detail {
class Trace;
}

struct WorkerFlags : FlagGroup {
  WorkerFlags() : FlagGroup{"Workers"} {}

  Flag<bool> bind_to_cpus{this, "BindGCTaskThreadsToCPUs", false,
                          "Pin each worker to a CPU; if not given, the gclab command does so when they fit"};
};

class Worker {
 public:
  explicit Worker(unsigned index) : index_{index} {}

  unsigned index() const { return index_; }
  WorkQueue& queue() { return queue_; }
  WorkerFigures& figures() { return figures_; }

  /// No other worker has work or can get any, so this one needs no atomic read-modify-write. It can change
  /// only in balance(). That makes a long list as cheap with 64 workers as with one.
  bool alone() const { return alone_; }

  /// Whether balance() would like something to share.
  bool others_want_work() const;
  /// Call it every few dozen tasks of a trace: offers work to idle workers.
  void balance();

 private:
  friend class detail::Trace;

  unsigned index_;
  bool alone_ = false;
  detail::Trace* trace_ = nullptr;
  WorkerFigures figures_;
  WorkQueue queue_;
};

/// Who runs a phase. kOne is the calling thread, as worker 0, and wakes nobody.
enum class Staff : std::uint8_t { kOne, kAll };

class Workers {
 public:
  using TaskFunction = FunctionRef<void(Worker&, std::size_t task)>;

  /// ParallelGCThreads of them, or just the calling thread if that is 0; pinned if the heap asks.
  explicit Workers(HeapContext& heap);
  Workers(unsigned count, std::unique_ptr<Executor> executor);

  unsigned size() const { return static_cast<unsigned>(workers_.size()); }
  Worker& operator[](unsigned index) { return *workers_[index]; }

  /// Runs each task once. They are claimed in ascending order, so one may wait for a lower one.
  void for_each(Staff staff, std::size_t tasks, TaskFunction run);

  /// Runs each root task once, and `drain` until no queue holds a task. `drain` must leave its own
  /// worker's queue empty.
  void trace(Staff staff, std::size_t root_tasks, TaskFunction scan_roots, FunctionRef<void(Worker&)> drain);

  /// What each worker has done since the last call.
  std::vector<WorkerFigures> take_figures();

 private:
  unsigned staffed(Staff staff) const { return staff == Staff::kAll ? size() : 1; }
  void run(Staff staff, FunctionRef<void(Worker&)> job);

  std::vector<std::unique_ptr<Worker>> workers_;
  unsigned spin_rounds_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace gclab
