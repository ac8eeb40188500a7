// The threads of an executor that owns them: named, pinned, and joined on destruction.
#pragma once

#include <functional>
#include <string>
#include <thread>
#include <vector>

#include <gclab/workers/executor.hpp>

namespace gclab::detail {

/// What top and perf show.
std::string worker_thread_name(unsigned worker, bool concurrent = false);

/// Declare it as the executor's last member.
class WorkerThreads {
 public:
  /// One runs `serve` for each worker from `first` up, and is pinned before this returns. `dismiss` makes
  /// them all return. Throws ConfigError if the system refuses a thread.
  WorkerThreads(const Executor::Setup& setup, unsigned first, const std::function<void(unsigned)>& serve,
                std::function<void()> dismiss);
  WorkerThreads(const WorkerThreads&) = delete;
  WorkerThreads& operator=(const WorkerThreads&) = delete;
  ~WorkerThreads() { dismiss_(); }

 private:
  std::function<void()> dismiss_;
  std::vector<std::jthread> threads_;
};

}  // namespace gclab::detail
