// A collector's workers, and the two kinds of phase that they run: independent tasks, and a trace whose
// tasks make more tasks. Work is always claimed, never dealt out by worker number (see executor.hpp).
#pragma once

#include <memory>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/flags/forced_paths.hpp>
#include <gclab/core/plugin/pause.hpp>
#include <gclab/workers/detail/leases.hpp>
#include <gclab/workers/detail/work_queue.hpp>
#include <gclab/workers/executor.hpp>
#include <gclab/workers/pinning.hpp>
#include <gclab/workers/policies.hpp>

namespace gclab {

namespace detail {
class SimulatedExecutor;
class Timesheet;
class Trace;
}  // namespace detail

class GCLAB_API Worker {
 public:
  Worker(unsigned index, std::unique_ptr<StealPolicy> stealing)
      : index_{index}, stealing_{std::move(stealing)} {}

  unsigned index() const { return index_; }
  /// Whoever traces adds the objects and bytes.
  WorkerFigures& figures() { return figures_; }

  // In a trace.

  void push(Task task) { queue_.push(task); }
  /// Calls `visit(Task)`, which may push, until this worker has none left. It shares some with idle workers.
  template <class Visit>
  void drain(Visit&& visit) {
    for (unsigned visits = 1; queue_.top() != queue_.base() || queue_.refill(); ++visits) {
      queue_.set_top(queue_.top() - 1);
      visit(Task{*queue_.top()});
      if (visits % detail::kTasksBetweenBalancing == 0) balance();
    }
  }

  /// Where it was when it last joined a phase. Any thread; relaxed, since it is only a hint.
  std::optional<unsigned> node() const {
    const unsigned node = node_.load(std::memory_order_relaxed);
    return node == kNowhere ? std::nullopt : std::optional{node};
  }

  /// No other worker has work or can get any, so this one needs no atomic read-modify-write. It can change
  /// only between tasks. That makes a long list as cheap with 64 workers as with one.
  bool alone() const { return alone_; }

  // For the built-in kernels, which have a loop of their own.

  detail::WorkQueue& queue() { return queue_; }
  /// Like alone(), but only for the headers or marks of the objects around that address, and only if all
  /// workers ask before they change one. It may wait for another, and holds until it is next called.
  bool has_to_itself(Address at) { return alone_ || leases_.holds(at); }
  /// The same without waiting.
  detail::Leases::Use use_of(Address at) const {
    return alone_ ? detail::Leases::Use::kOwn : leases_.use_of(at);
  }
  /// Whether the objects that it reaches lie in long runs.
  void expect_runs(bool expects) { leases_.set_wanted(expects); }
  /// Whether balance() would like something to share.
  bool others_want_work() const;
  /// Call it every few dozen tasks of a trace: offers work to idle workers.
  void balance();

 private:
  friend class Workers;
  friend class detail::Trace;
  static constexpr unsigned kNowhere = ~0U;

  unsigned index_;
  bool alone_ = false;
  detail::Leases leases_;
  std::atomic<unsigned> node_{kNowhere};
  detail::Trace* trace_ = nullptr;
  std::unique_ptr<StealPolicy> stealing_;
  WorkerFigures figures_;
  detail::WorkQueue queue_;
};

/// Who runs a phase. kOne is the calling thread, as worker 0, and wakes nobody.
enum class Staff : std::uint8_t { kOne, kAll };

struct Phase {
  const char* name;  ///< For timelines: a literal, such as "mark".
  Staff staff;
  ForcedPath overflow = ForcedPath::kQueueOverflow;  ///< Which flags make a trace's stacks overflow.
};

/// Numbered items that are each too small for a task, as tasks that call `run(Worker&, std::size_t item)`.
template <class Run>
struct Batches {
  Batches(std::size_t item_count, std::size_t batch_size, Run run_item)
      : items{item_count}, size{batch_size}, run{run_item} {}

  std::size_t count() const { return (items + size - 1) / size; }
  void operator()(Worker& worker, std::size_t batch) const {
    for (std::size_t item = batch * size; item < std::min(items, (batch + 1) * size); ++item)
      run(worker, item);
  }

  std::size_t items;
  std::size_t size;
  Run run;
};

class GCLAB_API Workers {
 public:
  using TaskFunction = FunctionRef<void(Worker&, std::size_t task)>;
  using MakeStealPolicy = FunctionRef<std::unique_ptr<StealPolicy>(unsigned thief)>;
  struct Concurrent {};

  /// ParallelGCThreads of them, or just the calling thread if that is 0, run as the heap's flags ask.
  explicit Workers(HeapContext& heap);
  /// ConcGCThreads of them, with the calling thread as the first: an unpinned gang that does not spin.
  Workers(HeapContext& heap, Concurrent concurrent);
  Workers(unsigned count, std::unique_ptr<Executor> executor, MakeStealPolicy stealing,
          std::unique_ptr<TerminationPolicy> termination);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  unsigned size() const { return static_cast<unsigned>(workers_.size()); }
  /// Those that Staff::kAll calls on: the first so many.
  unsigned active() const { return active_; }
  Worker& operator[](unsigned index) { return *workers_[index]; }

  /// Before a collection's first phase. Decides how many are active in it, and forgets what ran before.
  /// A second call in the same collection does nothing.
  void begin(CollectionScope& collection);
  /// After its last. Gives it the workers' figures, and the time that the executor ran. If more phases
  /// follow after all, another call adds theirs.
  void end(CollectionScope& collection);
  /// What each active worker has done since the last call, or the last end().
  std::vector<WorkerFigures> take_figures();
  /// What concurrent workers other than the caller have used since the last call.
  double take_helpers_cpu_seconds() { return helpers_cpu_seconds_.exchange(0); }

  /// Runs each task once. They are claimed in ascending order, so one may wait for a lower one.
  void for_each(Phase phase, std::size_t tasks, TaskFunction run);
  /// The same in batches. A few are not worth waking anyone for.
  template <class Run>
  void for_each_item(Phase phase, std::size_t items, std::size_t batch_size, Run run_item) {
    const Batches batches{items, batch_size, run_item};
    if (batches.count() < 8) phase.staff = Staff::kOne;
    for_each(phase, batches.count(), batches);
  }

  /// Runs each root task once, in any order, and `drain` until no queue holds a task. `drain` must leave its
  /// own worker's queue empty.
  void trace(Phase phase, std::size_t root_tasks, TaskFunction scan_roots, FunctionRef<void(Worker&)> drain);

 private:
  void allow_leases(Span heap);
  void hire(unsigned count, MakeStealPolicy stealing);
  unsigned staffed(Phase phase) const { return phase.staff == Staff::kAll ? active_ : 1; }
  detail::Timesheet clock_in(Worker& worker, Phase phase) const;
  void run(Phase phase, const Job& job);

  std::vector<std::unique_ptr<Worker>> workers_;
  detail::Mapping lease_table_;
  std::vector<detail::Leases::Beat> beats_;
  std::uint32_t traces_ = 0;
  const ForcedPaths& forced_;
  unsigned active_ = 0;
  bool has_begun_ = false;  ///< Ever.
  bool in_collection_ = false;
  double executor_seconds_ = 0;
  std::atomic<double> helpers_cpu_seconds_{0};
  bool keeps_timelines_ = false;
  detail::HeapClock own_clock_;  ///< For want of a heap's.
  const detail::HeapClock* clock_ = &own_clock_;
  std::unique_ptr<TerminationPolicy> termination_;
  std::optional<Pinning> pinning_;
  std::unique_ptr<Executor> executor_;              ///< Null if the calling thread is the only worker.
  detail::SimulatedExecutor* simulated_ = nullptr;  ///< The same, if it is one.
};

}  // namespace gclab
