// An executor on the calling thread that gives each task to the next worker, and counts the tasks.
#pragma once

#include <vector>

#include <gclab/workers/executor.hpp>

namespace gclab::test {

class TakingTurns final : public Executor {
 public:
  /// It adds an entry for each job.
  explicit TakingTurns(std::vector<std::size_t>& tasks) : tasks_{tasks} {}

  void run(const Job& job) override {
    tasks_.push_back(job.tasks);
    for (std::size_t task = 0; task < job.tasks; ++task)
      job.run_tasks(static_cast<unsigned>(task % job.workers), 1);
    job.finish(0);
  }

 private:
  std::vector<std::size_t>& tasks_;
};

}  // namespace gclab::test
