#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

#include <gclab/bench/conformance/delayed_executor.hpp>
#include <gclab/bench/conformance/random.hpp>
#include <gclab/workers/executor.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::bench::conformance {
namespace {

class DelayedExecutor final : public Executor {
 public:
  DelayedExecutor(std::unique_ptr<Executor> inner, std::uint64_t seed)
      : inner_{std::move(inner)}, random_{seed, kStream} {}

  void run(const gclab::Job& job) override {
    std::vector<Habit> habits(job.workers);
    for (Habit& habit : habits) habit = {random_.one_in(5), any_delay(), any_delay()};
    // Relaxed: the inner executor orders its workers before its return.
    std::atomic<bool> finished{false};
    const auto run_tasks = [&](unsigned worker, std::size_t count) {
      if (habits[worker].absent) return;
      std::this_thread::sleep_for(std::exchange(habits[worker].before_tasks, {}));
      job.run_tasks(worker, count);
    };
    const auto finish = [&](unsigned worker) {
      if (habits[worker].absent) return;
      // It takes a task and then dawdles, so that what the task led to lies in its queue.
      if (habits[worker].before_tasks != Delay{}) run_tasks(worker, 1);
      std::this_thread::sleep_for(habits[worker].before_finishing);
      job.finish(worker);
      finished.store(true, std::memory_order_relaxed);
    };
    inner_->run({job.workers, job.tasks, run_tasks, finish});

    const auto straggler = static_cast<unsigned>(random_.below(job.workers));
    if (random_.one_in(4) || !finished.load(std::memory_order_relaxed)) job.finish(straggler);
  }

 private:
  using Delay = std::chrono::microseconds;
  static constexpr std::uint64_t kStream = UINT64_MAX;  ///< No mutator's.

  struct Habit {
    bool absent;
    Delay before_tasks;
    Delay before_finishing;
  };

  Delay any_delay() { return Delay{random_.one_in(2) ? 0 : random_.below(400)}; }

  std::unique_ptr<Executor> inner_;
  Random random_;
};

}  // namespace

void delay_workers(Registry& registry, HeapOptions& options, std::uint64_t seed) {
  const FlagSet flags = registry.flags(options.dialect, options.flags);
  if (flags.get<WorkerFlags>().simulates()) return options.flags.push_back("-XX:GCDelayWindows=arrival");
  const std::string selected = *flags.get<WorkerFlags>().executor;
  registry.add_factory<Executor>(
      "check-delayed", "Workers that come late, twice or not at all",
      [inner = registry.find<Executor>(selected).make, seed](const Executor::Setup& setup) {
        return std::make_unique<DelayedExecutor>(inner(setup), seed);
      });
  options.flags.emplace_back("-XX:GCExecutor=check-delayed");
}

}  // namespace gclab::bench::conformance
