// A job cut up for an executor that schedules pieces: batches of tasks, then one stealing step for each
// worker.
#pragma once

#include <vector>

#include <gclab/workers/executor.hpp>

namespace gclab::detail {

struct Step {
  std::size_t tasks;  ///< Zero for a stealing step.

  void run(const Job& job, unsigned worker) const {
    tasks > 0 ? job.run_tasks(worker, tasks) : job.finish(worker);
  }
};

inline std::vector<Step> steps_of(const Job& job) {
  constexpr std::size_t kBatchesPerWorker = 32;
  const std::size_t batch = job.tasks / (job.workers * kBatchesPerWorker) + 1;
  std::vector<Step> steps((job.tasks + batch - 1) / batch, Step{batch});
  steps.resize(steps.size() + job.workers, Step{0});
  return steps;
}

}  // namespace gclab::detail
