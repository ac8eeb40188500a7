// One parallel trace. A worker claims root tasks, drains its queue, steals, and offers to stop.
//
// Invariant: nobody leaves holding work, so a worker that leaves early costs only parallelism.
#pragma once

#include <span>

#include <gclab/workers/detail/termination.hpp>
#include <gclab/workers/detail/timesheet.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

class Trace final : private Victims {
 public:
  Trace(std::span<const std::unique_ptr<Worker>> workers, TerminationPolicy& waiting, std::size_t root_tasks,
        Workers::TaskFunction scan_roots, FunctionRef<void(Worker&)> drain, const ForcedPaths& forced,
        ForcedPath overflow)
      : workers_{workers},
        waiting_{waiting},
        scan_roots_{scan_roots},
        drain_{drain},
        forced_{forced},
        overflow_{overflow},
        termination_{root_tasks} {}

  // The two parts of a Job.
  void run_tasks(Worker& worker, Timesheet& timesheet, std::size_t count);
  void finish(Worker& worker, Timesheet& timesheet);

  bool others_want_work(const Worker& worker) const {
    return termination_.busy() < workers_.size() && worker.queue_.offered() == 0;
  }
  void balance(Worker& worker);

 private:
  unsigned count() const override { return static_cast<unsigned>(workers_.size()); }
  std::size_t offered(unsigned worker) const override { return workers_[worker]->queue_.offered(); }
  std::optional<unsigned> node(unsigned worker) const override { return workers_[worker]->node(); }

  void enter_and_scan(Worker& worker, std::size_t root_tasks);
  void drain(Worker& worker, Timesheet& timesheet);
  bool steal(Worker& thief);
  bool offer_to_stop(const Worker& worker);

  std::span<const std::unique_ptr<Worker>> workers_;
  TerminationPolicy& waiting_;
  Workers::TaskFunction scan_roots_;
  FunctionRef<void(Worker&)> drain_;
  const ForcedPaths& forced_;
  ForcedPath overflow_;
  Termination termination_;
};

}  // namespace gclab::detail
