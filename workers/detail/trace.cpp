#include <algorithm>

#include <gclab/core/base/check.hpp>
#include <gclab/workers/detail/trace.hpp>

namespace gclab::detail {

void Trace::run_tasks(Worker& worker, Timesheet& timesheet, std::size_t count) {
  enter_and_scan(worker, count);
  drain(worker, timesheet);
  termination_.leave();
}

void Trace::finish(Worker& worker, Timesheet& timesheet) {
  enter_and_scan(worker, SIZE_MAX);
  while (true) {
    drain(worker, timesheet);
    while (!steal(worker)) {
      timesheet.charge(WorkerState::kSteal);
      const bool over = offer_to_stop(worker);
      timesheet.charge(WorkerState::kTermination);
      if (over) return;
    }
    timesheet.charge(WorkerState::kSteal);
  }
}

void Trace::enter_and_scan(Worker& worker, std::size_t root_tasks) {
  worker.trace_ = this;
  worker.alone_ = workers_.size() == 1;
  termination_.enter();
  for (std::optional<std::size_t> task; root_tasks-- > 0 && (task = termination_.claim_root());)
    scan_roots_(worker, *task);
}

void Trace::drain(Worker& worker, Timesheet& timesheet) {
  drain_(worker);
  timesheet.charge(WorkerState::kWork);
  worker.alone_ = false;
}

void Trace::balance(Worker& worker) {
  if (forced_.is_due(overflow_, kTasksBetweenBalancing)) worker.queue_.spill(/*kept=*/0);
  if (workers_.size() == 1) return;
  if (others_want_work(worker)) worker.queue_.share();
  forced_.delay(RaceWindow::kSharing);
  if (worker.queue_.offered() > 0) {
    worker.alone_ = false;
    if (!waiting_.has_lookout()) termination_.wake_sleepers();
  } else {
    worker.alone_ = termination_.alone();
  }
}

bool Trace::steal(Worker& thief) {
  for (unsigned attempt = 0; attempt < 2 * (count() - 1); ++attempt) {
    const unsigned victim = thief.stealing_->choose(*this, attempt);
    GCLAB_CHECK(victim < count() && victim != thief.index_, "a steal policy chose no other worker");
    const bool stolen = thief.queue_.steal_from(workers_[victim]->queue_);
    forced_.delay(RaceWindow::kStealing);
    thief.stealing_->note_outcome(victim, stolen);
    ++thief.figures_.steal_attempts;
    if (stolen) {
      ++thief.figures_.steals;
      return true;
    }
  }
  return false;
}

bool Trace::offer_to_stop(const Worker& worker) {
  const auto work_in_sight = [this] {
    const bool seen =
        std::ranges::any_of(workers_, [](const auto& other) { return other->queue_.offered() > 0; });
    if (seen) forced_.delay(RaceWindow::kTermination);
    return seen;
  };
  forced_.delay(RaceWindow::kTermination);
  const bool over = termination_.offer(
      [&](unsigned round) { return waiting_.keeps_spinning(worker.index_, round); }, work_in_sight);
  waiting_.stop_waiting(worker.index_);
  return over;
}

}  // namespace gclab::detail
