// Runs workers in turn on the calling thread, each on a clock of its own. The one furthest behind runs next.
//
// A clock goes on by the real time of its worker's turns, or with a seed by the work that they count, and by
// what sharing and waking are charged. The scheduler's own time is on no clock.
//
// Invariant: a worker loses its turn only in take_turn(), idle() and park(), and never while it holds a
// Mutex.
#pragma once

#include <deque>
#include <functional>
#include <queue>
#include <random>

#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/os/simulator.hpp>
#include <gclab/workers/detail/simulation/fiber.hpp>
#include <gclab/workers/detail/simulation/shared_lines.hpp>
#include <gclab/workers/detail/simulation/turn_timer.hpp>
#include <gclab/workers/simulation_flags.hpp>

namespace gclab::detail {

class Scheduler final : private Simulator {
 public:
  /// Each worker from 1 up runs `serve`, whenever run() gives it a turn. `places` is by worker, or empty.
  Scheduler(const SimulationFlags& flags, unsigned workers, const std::function<void(unsigned)>& serve,
            std::vector<Whereabouts> places);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() = default;

  /// Runs `work` as worker 0, so long after it last did. Returns how long it took on its clock.
  double run(double seconds_since_last, FunctionRef<void()> work);

  std::vector<Contention> take_contention() { return lines_.take_contention(); }

 private:
  struct Thread {
    Thread() = default;
    explicit Thread(std::function<void()> body) : fiber{std::move(body)} {}
    Fiber fiber;
    double clock = 0;
  };
  using Ready = std::pair<double, unsigned>;

  double seconds_in_job() override;
  std::optional<Whereabouts> whereabouts() const override;
  void take_turn(unsigned visits, bool exactly) override;
  void idle(double seconds) override;
  void park(const std::atomic<std::uint32_t>& word, std::uint32_t expected) override;
  void unpark_all(const std::atomic<std::uint32_t>& word) override;
  void note_use(const void* address, const char* name, Use use) override;
  void note_locked() override;
  void note_unlocked(const void* address, const char* name) override;

  double& clock() { return threads_[running_].clock; }
  double worked();
  void stop_work();
  void start_work();
  void let_others_catch_up();
  void run_next();
  void wake_line();

  const double wake_seconds_;
  const double waker_seconds_;
  const double steal_seconds_;
  const double line_seconds_;
  std::optional<std::mt19937_64> random_;  ///< If work is counted.
  const std::vector<Whereabouts> places_;

  std::deque<Thread> threads_;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready_;
  std::unordered_map<const void*, std::vector<unsigned>> parked_;
  std::deque<unsigned> lined_up_;
  SharedLines lines_;
  double job_start_ = 0;

  // Of the worker that is running.
  unsigned running_ = 0;
  std::uint64_t turn_ = 1;
  TurnTimer timer_;
  double counted_seconds_ = 0;
  std::vector<SharedLines::Use> uses_;  ///< Like those two, not yet on its clock.
  std::vector<double> locked_since_;
};

}  // namespace gclab::detail
