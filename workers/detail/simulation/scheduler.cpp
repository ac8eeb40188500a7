#include <algorithm>

#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/base/check.hpp>
#include <gclab/core/os/waiting.hpp>
#include <gclab/workers/detail/simulation/scheduler.hpp>

namespace gclab::detail {
namespace {

/// How far a busy worker may get ahead. After a shorter turn, more of its time would go to refilling the
/// caches and predictors that real workers have to themselves.
constexpr double kSlackSeconds = 5e-6;

// Counted work.
constexpr double kSecondsPerVisit = 8e-9;
constexpr double kSecondsPerTurn = 50e-9;

}  // namespace

Scheduler::Scheduler(const SimulationFlags& flags, unsigned workers,
                     const std::function<void(unsigned)>& serve, std::vector<Whereabouts> places)
    : wake_seconds_{*flags.wake_nanos / 1e9},
      waker_seconds_{*flags.waker_nanos / 1e9},
      steal_seconds_{*flags.steal_nanos / 1e9},
      line_seconds_{*flags.line_nanos / 1e9},
      places_{std::move(places)},
      threads_(1),
      // What shares a line with what depends on the allocator, and so must not count if runs are to repeat.
      lines_{*flags.seed != 0 ? 1_B : kCacheLine} {
  if (*flags.seed != 0) random_.emplace(*flags.seed);
  for (unsigned worker = 1; worker < workers; ++worker) {
    threads_.emplace_back([this, serve, worker] {
      start_work();
      serve(worker);
      run_next();
    });
    ready_.emplace(0, worker);
  }
}

double Scheduler::run(double seconds_since_last, FunctionRef<void()> work) {
  job_start_ = clock() += seconds_since_last;
  set_here(this);
  timer_.attach();
  let_others_catch_up();
  lines_.forget();
  start_work();
  work();
  stop_work();
  set_here(nullptr);
  return clock() - job_start_;
}

// The time of the worker that is running.

double Scheduler::worked() { return random_ ? counted_seconds_ : timer_.seconds(); }

void Scheduler::start_work() {
  counted_seconds_ = 0;
  if (!random_) timer_.start();
}

/// Reading the clock for each use of a line would cost more than the use, so they are spread evenly.
void Scheduler::stop_work() {
  const double step = worked() / static_cast<double>(uses_.size() + 1);
  clock() += step;
  for (const SharedLines::Use& use : uses_) clock() += lines_.charge(use, running_, turn_, clock()) + step;
  uses_.clear();
}

double Scheduler::seconds_in_job() {
  stop_work();
  start_work();
  return clock() - job_start_;
}

std::optional<Whereabouts> Scheduler::whereabouts() const {
  return places_.empty() ? std::nullopt : std::optional{places_[running_]};
}

// Turns.

void Scheduler::take_turn(unsigned visits, bool exactly) {
  if (random_) {
    const double luck = 0.5 + static_cast<double>((*random_)() >> 11) * 0x1p-53;
    counted_seconds_ += (kSecondsPerTurn + kSecondsPerVisit * visits) * luck;
  }
  if (ready_.empty()) return;
  const double pending = line_seconds_ * static_cast<double>(uses_.size());
  if (!exactly && !random_ && clock() + worked() + pending < ready_.top().first + kSlackSeconds) return;
  idle(0);
}

void Scheduler::idle(double seconds) {
  stop_work();
  clock() += seconds;
  if (locked_since_.empty()) let_others_catch_up();
  start_work();
}

void Scheduler::let_others_catch_up() {
  // Before the job starts, the others only wait for it, and their order does not matter.
  if (ready_.empty() || ready_.top().first >= clock() || clock() < job_start_) return;
  ready_.emplace(clock(), running_);
  run_next();
}

void Scheduler::run_next() {
  GCLAB_CHECK(!ready_.empty(), "all simulated workers are asleep");
  Thread& last = threads_[std::exchange(running_, ready_.top().second)];
  ready_.pop();
  ++turn_;
  lines_.set_horizon(clock());
  last.fiber.switch_to(threads_[running_].fiber);
}

// Sleeping and waking, by the scheme of core/os/waiting.hpp.

void Scheduler::park(const std::atomic<std::uint32_t>& word, std::uint32_t expected) {
  idle(0);
  if (word.load(std::memory_order_relaxed) != expected) return;
  parked_[&word].push_back(running_);
  run_next();
  wake_line();
  start_work();
}

void Scheduler::unpark_all(const std::atomic<std::uint32_t>& word) {
  const auto sleepers = parked_.extract(&word);
  if (sleepers.empty()) return;
  stop_work();
  lined_up_.insert(lined_up_.end(), sleepers.mapped().begin(), sleepers.mapped().end());
  wake_line();
  start_work();
}

void Scheduler::wake_line() {
  for (unsigned woken = 1; !lined_up_.empty(); ++woken) {
    Thread& sleeper = threads_[lined_up_.front()];
    sleeper.clock = std::max(sleeper.clock, clock()) + wake_seconds_;
    ready_.emplace(sleeper.clock, lined_up_.front());
    lined_up_.pop_front();
    clock() += waker_seconds_;
    if (woken % kWokenAtOnce == 0 && locked_since_.empty()) let_others_catch_up();
  }
}

// Sharing, which costs a lone worker nothing.

void Scheduler::note_use(const void* address, const char* name, Use use) {
  if (threads_.size() == 1) return;
  uses_.push_back({address, name, use != Use::kRead, use == Use::kSteal ? steal_seconds_ : line_seconds_});
}

void Scheduler::note_locked() {
  stop_work();
  locked_since_.push_back(clock());
  start_work();
}

void Scheduler::note_unlocked(const void* address, const char* name) {
  stop_work();
  const double since = locked_since_.back();
  locked_since_.pop_back();
  // Two lines change hands: the lock's own, and at least one of what it guards.
  if (threads_.size() > 1)
    clock() +=
        lines_.charge({address, name, true, 2 * line_seconds_, clock() - since}, running_, turn_, since);
  start_work();
}

}  // namespace gclab::detail
