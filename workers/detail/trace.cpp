#include <algorithm>

#include <gclab/core/detail/stopwatch.hpp>
#include <gclab/workers/detail/trace.hpp>

namespace gclab::detail {

void Trace::take_part(Worker& worker, Workers::TaskFunction scan_roots, FunctionRef<void(Worker&)> drain) {
  WorkerFigures& figures = worker.figures_;
  Clock::time_point since = Clock::now();
  const auto charge = [&](double& seconds) {
    const Clock::time_point now = Clock::now();
    seconds += seconds_between(std::exchange(since, now), now);
  };
  worker.trace_ = this;
  worker.alone_ = workers_.size() == 1;

  termination_.enter();
  while (const std::optional<std::size_t> task = termination_.claim_root()) scan_roots(worker, *task);

  std::minstd_rand random{worker.index_ + 1};
  while (true) {
    drain(worker);
    charge(figures.work_seconds);
    worker.alone_ = false;
    while (!steal(worker, random)) {
      charge(figures.steal_seconds);
      const bool over = termination_.offer(spin_rounds_, [this] { return work_in_sight(); });
      charge(figures.termination_seconds);
      if (over) return;
    }
    charge(figures.steal_seconds);
  }
}

void Trace::balance(Worker& worker) {
  if (workers_.size() == 1) return;
  if (others_want_work(worker)) worker.queue_.share();
  if (worker.queue_.offered() > 0) {
    worker.alone_ = false;
    termination_.wake_sleepers();
  } else {
    worker.alone_ = termination_.alone();
  }
}

// HotSpot's choice: the fuller of two random victims, and twice as many tries as there are victims.
bool Trace::steal(Worker& thief, std::minstd_rand& random) {
  const std::size_t others = workers_.size() - 1;
  const auto pick = [&]() -> WorkQueue& {
    return workers_[(thief.index_ + 1 + random() % others) % workers_.size()]->queue_;
  };
  for (std::size_t attempt = 0; attempt < 2 * others; ++attempt) {
    WorkQueue& first = pick();
    WorkQueue& second = pick();
    ++thief.figures_.steal_attempts;
    if (thief.queue_.steal_from(first.offered() >= second.offered() ? first : second)) {
      ++thief.figures_.steals;
      return true;
    }
  }
  return false;
}

bool Trace::work_in_sight() const {
  return std::any_of(workers_.begin(), workers_.end(),
                     [](const auto& worker) { return worker->queue_.offered() > 0; });
}

}  // namespace gclab::detail
