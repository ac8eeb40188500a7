// The scheme of HotSpot's GCTaskManager, for comparison: one FIFO under one lock, which holds a job's tasks
// and then a stealing task for each worker. The caller only waits, as the VM thread does.
#include <condition_variable>
#include <mutex>
#include <queue>

#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/executors/steps.hpp>
#include <gclab/workers/detail/executors/worker_threads.hpp>

namespace gclab::detail {
namespace {

class TaskManager final : public Executor {
 public:
  explicit TaskManager(const Setup& setup)
      : threads_{setup, 0, [this](unsigned worker) { serve(worker); }, [this] { dismiss(); }} {}

  void run(const Job& job) override {
    std::unique_lock lock{mutex_};
    job_ = &job;
    for (const Step step : steps_of(job)) queue_.push(step);
    added_.notify_all();
    finished_.wait(lock, [this] { return is_idle(); });
  }

 private:
  bool is_idle() const { return queue_.empty() && running_ == 0; }

  void serve(unsigned worker) {
    std::unique_lock lock{mutex_};
    while (true) {
      added_.wait(lock, [&] { return dismissed_ || (!queue_.empty() && worker < job_->workers); });
      if (dismissed_) return;
      const Step step = queue_.front();
      queue_.pop();
      ++running_;
      lock.unlock();
      step.run(*job_, worker);
      lock.lock();
      --running_;
      if (is_idle()) finished_.notify_one();
    }
  }

  void dismiss() {
    const std::scoped_lock lock{mutex_};
    dismissed_ = true;
    added_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::condition_variable finished_;
  const Job* job_ = nullptr;  ///< Stays as it is until the manager is idle again.
  std::queue<Step> queue_;
  unsigned running_ = 0;
  bool dismissed_ = false;
  WorkerThreads threads_;
};

}  // namespace

std::unique_ptr<Executor> make_task_manager(const Executor::Setup& setup) {
  return std::make_unique<TaskManager>(setup);
}

}  // namespace gclab::detail
