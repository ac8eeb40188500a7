#include <algorithm>
#include <utility>

#include <pthread.h>

#include <gclab/core/base/check.hpp>
#include <gclab/core/events/phase_reports.hpp>

namespace gclab::detail {

void PhaseReports::note_start(const char* name) {
  GCLAB_CHECK(!under_way_, "Background::run_phase() is called inside another phase");
  clockid_t clock{};
  pthread_getcpuclockid(pthread_self(), &clock);
  const UnderWay& phase = under_way_.emplace(UnderWay{name, Stopwatch{clock_}, clock, thread_cpu_seconds()});
  start_seconds_ = phase.stopwatch.lap_start_seconds();
  due_.push_back({&EventSink::on_phase_start, {.name = name, .start_seconds = start_seconds_}});
}

void PhaseReports::note_end(ConcurrentPhase outcome) {
  note_return();
  std::optional<UnderWay> phase = std::exchange(under_way_, std::nullopt);
  if (!phase) return;
  const Lap lap = phase->stopwatch.lap();
  outcome.name = phase->name;
  outcome.start_seconds = start_seconds_;
  outcome.seconds = lap.start_seconds + lap.seconds - start_seconds_;
  outcome.active_seconds = lap.seconds - phase->seconds_aside;
  outcome.user_seconds = lap.user_seconds;
  outcome.system_seconds = lap.system_seconds;
  outcome.cpu_seconds += cpu_seconds_of(*phase);
  ended_cpu_seconds_ += outcome.cpu_seconds;
  due_.push_back({&EventSink::on_phase_end, std::move(outcome)});
}

void PhaseReports::note_standing_aside() {
  if (under_way_) under_way_->aside_since = now();
}

void PhaseReports::note_return() {
  if (!under_way_) return;
  if (const auto since = std::exchange(under_way_->aside_since, std::nullopt))
    under_way_->seconds_aside += now() - *since;
}

std::vector<PhaseReports::Report> PhaseReports::take() { return std::exchange(due_, {}); }

std::vector<PhaseReports::Report> PhaseReports::take_before(const PauseEvent& pause) {
  const auto turns_cycle = [](const CollectionEvent& collection) {
    return collection.kind == CollectionKind::kFull || collection.interrupted_cycle ||
           collection.trigger != nullptr;
  };
  if (under_way_ && std::ranges::any_of(pause.collections, turns_cycle)) abandon_for(pause);

  // The thread ran on for a moment after the safepoint request, and that moment belongs to the pause.
  start_seconds_ = std::min(start_seconds_, pause.start_seconds);
  for (auto& [handler, phase] : due_) {
    phase.start_seconds = std::min(phase.start_seconds, pause.start_seconds);
    phase.seconds = std::min(phase.seconds, pause.start_seconds - phase.start_seconds);
    phase.active_seconds = std::min(phase.active_seconds, phase.seconds);
  }
  return take();
}

double PhaseReports::cpu_seconds() {
  return ended_cpu_seconds_ + (under_way_ ? cpu_seconds_of(*under_way_) : 0);
}

double PhaseReports::cpu_seconds_of(UnderWay& phase) const {
  phase.helpers_cpu_seconds += helpers_();
  return thread_cpu_seconds(phase.thread_clock) - phase.cpu_at_start + phase.helpers_cpu_seconds;
}

void PhaseReports::abandon_for(const PauseEvent& pause) {
  note_end({.name = nullptr, .abandoned = true});
  ConcurrentPhase& phase = due_.back().phase;
  for (const CollectionEvent& collection : pause.collections) {
    phase.user_seconds = std::max(0.0, phase.user_seconds - collection.user_seconds);
    phase.system_seconds = std::max(0.0, phase.system_seconds - collection.system_seconds);
  }
}

}  // namespace gclab::detail
