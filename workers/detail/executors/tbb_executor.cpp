// Runs a job's steps as oneTBB tasks, in a private arena whose slots are the workers. The caller has slot 0.
//
// oneTBB's threads belong to the whole process, and it decides how many come. So a thread is named and pinned
// only while it is in the arena, and the process-wide limit is left to the embedder.
#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <latch>
#include <map>
#include <mutex>

#include <fmt/format.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_scheduler_observer.h>
#include <pthread.h>

#include <gclab/numa/cpus.hpp>
#include <gclab/workers/detail/builtin_parts.hpp>
#include <gclab/workers/detail/executors/hand_over.hpp>
#include <gclab/workers/detail/executors/steps.hpp>
#include <gclab/workers/detail/executors/worker_threads.hpp>
#include <gclab/workers/pinning.hpp>

namespace gclab::detail {
namespace {

unsigned own_slot() { return static_cast<unsigned>(tbb::this_task_arena::current_thread_index()); }

/// Makes each thread that enters a worker, and what it was before when it leaves.
class Doorkeeper final : public tbb::task_scheduler_observer {
 public:
  Doorkeeper(tbb::task_arena& arena, Pinning& pinning) : task_scheduler_observer{arena}, pinning_{pinning} {
    observing_.give();
    observe(true);
  }

  /// A thread that was still inside when observing stopped would stay pinned for good.
  ~Doorkeeper() override {
    {
      std::unique_lock lock{mutex_};
      closed_ = true;
      emptied_.wait(lock, [this] { return guests_.empty(); });
    }
    observe(false);
    observing_.take();
  }

  void on_scheduler_entry(bool is_pool_thread) override {
    const Visit visit{observing_};
    {
      const std::scoped_lock lock{mutex_};
      if (closed_) return;
      Guest& guest = guests_[own_slot()];
      pthread_getname_np(pthread_self(), guest.name.data(), guest.name.size());
      if (pinning_.wanted()) guest.affinity = allowed_cpus();
      if (pinning_.wanted() && !is_pool_thread) guest.home = whereabouts();
    }
    if (is_pool_thread) pthread_setname_np(pthread_self(), worker_thread_name(own_slot()).c_str());
    pinning_.pin(own_slot());
  }

  void on_scheduler_exit(bool is_pool_thread) override {
    const Visit visit{observing_};
    std::unique_lock lock{mutex_};
    const auto guest = guests_.find(own_slot());
    if (guest == guests_.end()) return;
    lock.unlock();
    if (is_pool_thread) pthread_setname_np(pthread_self(), guest->second.name.data());
    if (guest->second.home) set_allowed_cpus({guest->second.home->cpu});
    if (pinning_.wanted()) set_allowed_cpus(guest->second.affinity);
    lock.lock();
    guests_.erase(guest);
    emptied_.notify_one();
  }

 private:
  struct Guest {
    std::array<char, 16> name;
    std::vector<unsigned> affinity;
    std::optional<Whereabouts> home;  ///< A mutator goes back, or all would end up on worker 0's node.
  };

  Pinning& pinning_;
  HandOver observing_;
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::map<unsigned, Guest> guests_;  ///< By slot.
  bool closed_ = false;
};

class Arena {
 public:
  Arena(unsigned workers, Pinning& pinning)
      : arena_{static_cast<int>(workers)}, doorkeeper_{arena_, pinning} {
    arena_.execute([] {});  // So that a refusal to pin is known at the start.
  }

  /// oneTBB would start its threads in the first pause, and from a mutator, whose hardware counters they
  /// would inherit. It promises none, so this gives up after a while.
  void start_threads() {
    const std::size_t slots = turns_.size();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{1};
    std::mutex mutex;
    std::condition_variable all_came;
    std::size_t arrivals = 0;
    run_tasks(slots, [&](unsigned /*worker*/) {
      std::unique_lock lock{mutex};
      if (++arrivals == slots) all_came.notify_all();
      all_came.wait_until(lock, deadline, [&] { return arrivals == slots; });
    });
  }

  void run(const Job& job) {
    const std::vector<Step> steps = steps_of(job);
    // oneTBB starts tasks in any order, and the stealing steps must come last. Relaxed: it orders the rest.
    std::atomic<std::size_t> next{0};
    run_tasks(steps.size(),
              [&](unsigned worker) { steps[next.fetch_add(1, std::memory_order_relaxed)].run(job, worker); });
  }

 private:
  void run_tasks(std::size_t count, FunctionRef<void(unsigned worker)> task) {
    const auto run_one = [&](std::size_t /*index*/) {
      const unsigned worker = own_slot();
      started_.take();
      const Visit turn{turns_[worker]};
      task(worker);
    };
    started_.give();
    arena_.execute([&] { tbb::parallel_for(std::size_t{0}, count, run_one, tbb::simple_partitioner{}); });
    for (HandOver& turn : turns_) turn.take();
  }

  tbb::task_arena arena_;
  Doorkeeper doorkeeper_;
  HandOver started_;
  std::vector<HandOver> turns_{static_cast<std::size_t>(arena_.max_concurrency())};
};

/// oneTBB starts its threads from one another, and ends the process if one is refused. This throws
/// ConfigError beforehand, as the other executors do.
void try_out_threads(const Executor::Setup& setup, unsigned workers) {
  Pinning unpinned;
  std::latch all_started{1};
  const WorkerThreads trial{{setup.flags, workers, setup.may_spin, unpinned, setup.warnings},
                            1,
                            [&](unsigned /*worker*/) { all_started.wait(); },
                            [&] { all_started.count_down(); }};
}

class TbbExecutor final : public Executor {
 public:
  explicit TbbExecutor(const Setup& setup)
      : pinning_{setup.pinning},
        limit_{tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism)} {
    if (setup.workers > limit_) {
      setup.warnings.add(
          fmt::format("oneTBB runs only {} of the {} workers; tbb::global_control raises its limit", limit_,
                      setup.workers),
          warning_code::kFewerWorkers);
    }
    try_out_threads(setup, slots_for(setup.workers));
    arena_for(setup.workers).start_threads();
  }

  void run(const Job& job) override { arena_for(job.workers).run(job); }

 private:
  unsigned slots_for(unsigned workers) const {
    return static_cast<unsigned>(std::min<std::size_t>(workers, limit_));
  }

  Arena& arena_for(unsigned workers) {
    const unsigned slots = slots_for(workers);
    return arenas_.try_emplace(slots, slots, pinning_).first->second;
  }

  Pinning& pinning_;
  std::size_t limit_;
  std::map<unsigned, Arena> arenas_;  ///< By size, which an arena cannot change.
};

}  // namespace

std::unique_ptr<Executor> make_tbb_executor(const Executor::Setup& setup) {
  return std::make_unique<TbbExecutor>(setup);
}

}  // namespace gclab::detail
