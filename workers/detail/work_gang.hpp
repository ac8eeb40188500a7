// An executor that owns its threads, and parks them between jobs.
#pragma once

#include <atomic>
#include <thread>
#include <vector>

#include <gclab/core/detail/atomics.hpp>
#include <gclab/workers/detail/attendance.hpp>
#include <gclab/workers/executor.hpp>

namespace gclab::detail {

class WorkGang final : public Executor {
 public:
  struct Options {
    unsigned workers;
    /// If so, the caller of run() is worker 0. If not, all workers are the gang's threads and can be pinned.
    bool caller_works;
    unsigned spin_rounds;
  };

  /// Throws ConfigError if the system refuses a thread.
  explicit WorkGang(const Options& options);
  WorkGang(const WorkGang&) = delete;
  WorkGang& operator=(const WorkGang&) = delete;
  ~WorkGang() override { dismiss(); }

  void run(FunctionRef<void(unsigned)> job) override;

  /// In the order of their worker numbers.
  std::vector<std::thread>& threads() { return threads_; }

 private:
  void serve(unsigned worker);
  void attend(unsigned worker);
  void dismiss();

  Options options_;
  Attendance<HardwareAtomics> attendance_;
  const FunctionRef<void(unsigned)>* job_ = nullptr;
  std::atomic<bool> dismissed_{false};
  std::vector<std::thread> threads_;
};

}  // namespace gclab::detail
