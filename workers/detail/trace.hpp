// One parallel trace. A worker claims root tasks, drains its queue, steals, and offers to stop.
//
// Invariant: nobody leaves holding work, so a worker that leaves early costs only parallelism.
#pragma once

#include <random>
#include <span>

#include <gclab/workers/detail/termination.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

class Trace {
 public:
  Trace(std::span<const std::unique_ptr<Worker>> workers, std::size_t root_tasks, unsigned spin_rounds)
      : workers_{workers}, spin_rounds_{spin_rounds}, termination_{root_tasks} {}

  void take_part(Worker& worker, Workers::TaskFunction scan_roots, FunctionRef<void(Worker&)> drain);

  bool others_want_work(const Worker& worker) const {
    return termination_.busy() < workers_.size() && worker.queue_.offered() == 0;
  }
  void balance(Worker& worker);

 private:
  bool steal(Worker& thief, std::minstd_rand& random);
  bool work_in_sight() const;

  std::span<const std::unique_ptr<Worker>> workers_;
  unsigned spin_rounds_;
  Termination<HardwareAtomics> termination_;
};

}  // namespace gclab::detail
