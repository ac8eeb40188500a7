// Adds up the CPU time that another executor's threads spend in jobs. The caller's own is left out.
#pragma once

#include <atomic>
#include <thread>

#include <gclab/core/os/stopwatch.hpp>
#include <gclab/workers/executor.hpp>

namespace gclab::detail {

class MeteredExecutor final : public Executor {
 public:
  MeteredExecutor(std::unique_ptr<Executor> metered, std::atomic<double>& cpu_seconds)
      : metered_{std::move(metered)}, cpu_seconds_{cpu_seconds} {}

  void run(const Job& job) override {
    const auto meter = [this, caller = std::this_thread::get_id()](FunctionRef<void()> work) {
      const double start = thread_cpu_seconds();
      work();
      if (std::this_thread::get_id() != caller) cpu_seconds_ += thread_cpu_seconds() - start;
    };
    metered_->run({job.workers, job.tasks,
                   [&](unsigned worker, std::size_t count) { meter([&] { job.run_tasks(worker, count); }); },
                   [&](unsigned worker) { meter([&] { job.finish(worker); }); }});
  }

 private:
  std::unique_ptr<Executor> metered_;
  std::atomic<double>& cpu_seconds_;
};

}  // namespace gclab::detail
