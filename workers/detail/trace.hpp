// One parallel trace. A worker claims root tasks, drains its queue, steals, and offers to stop.
//
// Invariant: nobody leaves holding work, so a worker that leaves early costs only parallelism.
#pragma once

#include <span>

#include <gclab/workers/detail/offers.hpp>
#include <gclab/workers/detail/termination.hpp>
#include <gclab/workers/detail/timesheet.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

class Trace final : private Victims {
 public:
  Trace(std::span<const std::unique_ptr<Worker>> workers, TerminationPolicy& waiting, std::size_t root_tasks,
        Workers::TaskFunction scan_roots, FunctionRef<void(Worker&)> drain, const ForcedPaths& forced,
        ForcedPath overflow, std::uint32_t number)
      : workers_{workers},
        waiting_{waiting},
        scan_roots_{scan_roots},
        drain_{drain},
        forced_{forced},
        overflow_{overflow},
        number_{number},
        root_tasks_{root_tasks},
        claims_{claims_for(root_tasks, workers.size())},
        termination_{claims_},
        offers_{workers.size()} {}

  /// The tasks of its Job. Each stands for the root tasks that lie so many apart.
  std::size_t claims() const { return claims_; }

  // The two parts of a Job.
  void run_tasks(Worker& worker, Timesheet& timesheet, std::size_t count);
  void finish(Worker& worker, Timesheet& timesheet);

  bool others_want_work(const Worker& worker) const {
    return termination_.busy() < workers_.size() && worker.queue_.offered() == 0;
  }
  void balance(Worker& worker);

 private:
  /// Most stripes of cards are clean, and take less time than many workers take to claim one.
  static std::size_t claims_for(std::size_t root_tasks, std::size_t workers) {
    return workers == 1 ? root_tasks : std::min(root_tasks, std::max(4 * workers, 16384 / workers));
  }

  unsigned count() const override { return static_cast<unsigned>(workers_.size()); }
  std::size_t offered(unsigned worker) const override;
  std::optional<unsigned> node(unsigned worker) const override { return workers_[worker]->node(); }

  void enter_and_scan(Worker& worker, std::size_t claims);
  void drain(Worker& worker, Timesheet& timesheet);
  void let_others_run(Worker& worker, unsigned visits, bool exactly) const;
  bool steal(Worker& thief);
  bool is_worth_stealing(unsigned turn) const;
  bool offer_to_stop(const Worker& worker);

  std::span<const std::unique_ptr<Worker>> workers_;
  TerminationPolicy& waiting_;
  Workers::TaskFunction scan_roots_;
  FunctionRef<void(Worker&)> drain_;
  const ForcedPaths& forced_;
  ForcedPath overflow_;
  std::uint32_t number_;
  std::size_t root_tasks_;
  std::size_t claims_;
  Termination termination_;
  Offers offers_;
};

}  // namespace gclab::detail
