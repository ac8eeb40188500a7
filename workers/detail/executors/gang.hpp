// How a gang runs a job, on threads or simulated. It wakes its workers, and each runs the job to its end. No
// lock is taken, and the caller does not wait for a worker that has not woken.
#pragma once

#include <gclab/workers/detail/executors/attendance.hpp>
#include <gclab/workers/executor.hpp>

namespace gclab::detail {

class Gang {
 public:
  /// If it works, the caller is worker 0.
  Gang(bool caller_works, bool may_spin)
      : caller_works_{caller_works}, spin_rounds_{may_spin ? kSpinRounds : 0} {}

  void run(const Job& job) {
    job_ = &job;
    attendance_.open(job.workers);
    if (caller_works_) attend(0);
    // A caller that only waits has no CPU of its own to spin on.
    attendance_.await_all_left(caller_works_ ? spin_rounds_ : 0);
  }

  /// For each other worker, until dismiss().
  void serve(unsigned worker) {
    for (std::uint32_t heard = 0; attendance_.await_call(worker, heard, spin_rounds_);) attend(worker);
  }

  void dismiss() { attendance_.dismiss(); }

 private:
  void attend(unsigned worker) {
    if (!attendance_.try_enter(worker)) return;
    job_->finish(worker);
    attendance_.leave();
  }

  bool caller_works_;
  unsigned spin_rounds_;
  Attendance attendance_;
  const Job* job_ = nullptr;
};

}  // namespace gclab::detail
