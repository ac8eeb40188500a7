#include <algorithm>

#include <gclab/core/base/check.hpp>
#include <gclab/workers/detail/trace.hpp>

namespace gclab::detail {
namespace {

constexpr unsigned kAttemptsPerLook = 16;
constexpr unsigned kThievesPerOffer = 4;
constexpr const char* kDeque = "the workers' deques";

}  // namespace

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

void Trace::enter_and_scan(Worker& worker, std::size_t claims) {
  worker.trace_ = this;
  worker.alone_ = workers_.size() == 1;
  termination_.enter();
  for (std::optional<std::size_t> first; claims-- > 0 && (first = termination_.claim_root());) {
    for (std::size_t task = *first; task < root_tasks_; task += claims_) {
      worker.leases_.arrive(number_);
      scan_roots_(worker, task);
      worker.leases_.leave();
    }
  }
}

void Trace::drain(Worker& worker, Timesheet& timesheet) {
  worker.leases_.arrive(number_);
  drain_(worker);
  worker.leases_.leave();
  take_turn();
  offers_.set(worker.index_, false);
  timesheet.charge(WorkerState::kWork);
  worker.alone_ = false;
}

void Trace::balance(Worker& worker) {
  if (forced_.is_due(overflow_, kTasksBetweenBalancing)) worker.queue_.spill(/*kept=*/0);
  let_others_run(worker, kTasksBetweenBalancing, /*exactly=*/offers_.has(worker.index_));
  if (workers_.size() == 1) return;
  worker.leases_.beat();
  if (others_want_work(worker) && worker.queue_.share()) {
    note_shared_write(worker.queue_.shared_line(), kDeque);
    let_others_run(worker, 0, /*exactly=*/true);
  }
  forced_.delay(RaceWindow::kSharing);
  const bool offers = worker.queue_.offered() > 0;
  offers_.set(worker.index_, offers);
  if (offers) {
    worker.alone_ = false;
    if (!waiting_.has_lookout()) termination_.wake_sleepers();
  } else {
    worker.alone_ = termination_.alone();
  }
}

void Trace::let_others_run(Worker& worker, unsigned visits, bool exactly) const {
  Simulator* const simulator = Simulator::here();
  if (simulator == nullptr) return;
  worker.leases_.leave();
  simulator->take_turn(visits, exactly);
  worker.leases_.arrive(number_);
}

std::size_t Trace::offered(unsigned worker) const {
  if (!offers_.has(worker)) return 0;
  note_shared_read(workers_[worker]->queue_.shared_line(), kDeque);
  return workers_[worker]->queue_.offered();
}

bool Trace::steal(Worker& thief) {
  const unsigned attempts = 2 * (count() - 1);
  for (unsigned attempt = 0; attempt < attempts; ++attempt) {
    if (attempt % kAttemptsPerLook == 0) take_turn();
    if (attempt % kAttemptsPerLook == kAttemptsPerLook - 1 && offers_.count() == 0) break;
    const unsigned victim = thief.stealing_->choose(*this, attempt);
    GCLAB_CHECK(victim < count(), "a steal policy chose no worker");
    if (victim == thief.index_) {
      thief.figures_.steal_attempts += attempts - attempt;  // Those that the policy gives up have failed.
      break;
    }
    WorkQueue& queue = workers_[victim]->queue_;
    const bool stolen = offered(victim) > 0 && thief.queue_.steal_from(queue);
    forced_.delay(RaceWindow::kStealing);
    thief.stealing_->note_outcome(victim, stolen);
    ++thief.figures_.steal_attempts;
    if (stolen) {
      if (Simulator* const simulator = Simulator::here())
        simulator->note_use(queue.shared_line(), kDeque, Simulator::Use::kSteal);
      ++thief.figures_.steals;
      if (node(victim) != thief.node()) ++thief.figures_.remote_steals;
      return true;
    }
  }
  return false;
}

/// If all idle workers went for each offer, they would mostly get in each other's way. So they take turns.
bool Trace::is_worth_stealing(unsigned turn) const {
  const unsigned offers = offers_.count();
  if (offers == 0) return false;
  const unsigned idle = count() - termination_.busy();
  return turn % (1 + idle / (kThievesPerOffer * offers)) == 0 &&
         offers_.any_of([this](unsigned worker) { return offered(worker) > 0; });
}

bool Trace::offer_to_stop(const Worker& worker) {
  const auto work_in_sight = [this, turn = worker.index_]() mutable {
    const bool seen = is_worth_stealing(turn++);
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
