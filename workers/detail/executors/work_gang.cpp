// The default executor. It wakes its threads, and each runs the job to its end. No lock is taken, and the
// caller does not wait for a thread that has not woken.
#include <gclab/core/os/waiting.hpp>
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/executors/attendance.hpp>
#include <gclab/workers/detail/executors/worker_threads.hpp>
#include <gclab/workers/pinning.hpp>

namespace gclab::detail {
namespace {

class WorkGang final : public Executor {
 public:
  /// The caller is worker 0, unless the workers are pinned: the embedder's thread never is.
  explicit WorkGang(const Setup& setup)
      : caller_works_{!setup.pinning.wanted()},
        spin_rounds_{setup.may_spin ? kSpinRounds : 0},
        threads_{setup, caller_works_ ? 1U : 0U, [this](unsigned worker) { serve(worker); },
                 [this] { attendance_.dismiss(); }} {}

  void run(const Job& job) override {
    job_ = &job;
    attendance_.open(job.workers);
    if (caller_works_) attend(0);
    // A caller that only waits has no CPU of its own to spin on.
    attendance_.await_all_left(caller_works_ ? spin_rounds_ : 0);
  }

 private:
  void serve(unsigned worker) {
    for (std::uint32_t heard = 0; attendance_.await_call(worker, heard, spin_rounds_);) attend(worker);
  }

  void attend(unsigned worker) {
    if (!attendance_.try_enter(worker)) return;
    job_->finish(worker);
    attendance_.leave();
  }

  bool caller_works_;
  unsigned spin_rounds_;
  Attendance attendance_;
  const Job* job_ = nullptr;
  WorkerThreads threads_;
};

}  // namespace

std::unique_ptr<Executor> make_work_gang(const Executor::Setup& setup) {
  return std::make_unique<WorkGang>(setup);
}

}  // namespace gclab::detail
