#include <gclab/core/background.hpp>
#include <gclab/core/detail/runtime.hpp>

namespace gclab {

Background::Background(detail::Runtime& runtime, std::stop_token ending)
    : runtime_{runtime}, safepoint_{runtime.background_safepoint()}, ending_{std::move(ending)} {
  safepoint_.unblock();
}

Background::~Background() { safepoint_.block(); }

double Background::uptime_seconds() const { return runtime_.uptime_seconds(); }

bool Background::keeps_soft_reference(std::uint64_t last_use_ms) const {
  return !runtime_.soft_references().has_expired(last_use_ms);
}

void Background::stand_aside(FunctionRef<void()> wait) {
  const double start = uptime_seconds();
  safepoint_.block();
  wait();
  runtime_.context().forced.delay(RaceWindow::kConcurrentStep);
  safepoint_.unblock();
  seconds_aside_ += uptime_seconds() - start;
}

void Background::pause(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                       FunctionRef<void(Pause&)> work) {
  runtime_.pause_for_background(kind, cause, still_wanted, work);
}

void Background::run_phase(const char* name, FunctionRef<void(ConcurrentPhase&)> work) {
  detail::Stopwatch stopwatch{runtime_.born()};
  const double cpu_at_start = detail::thread_cpu_seconds();
  ConcurrentPhase phase{.name = name, .start_seconds = stopwatch.lap_start_seconds()};
  seconds_aside_ = 0;
  stand_aside([&] { runtime_.report_phase(&EventSink::on_phase_start, phase); });

  work(phase);

  const detail::Lap lap = stopwatch.lap();
  phase.seconds = lap.seconds;
  phase.active_seconds = lap.seconds - seconds_aside_;
  phase.user_seconds = lap.user_seconds;
  phase.system_seconds = lap.system_seconds;
  phase.cpu_seconds += detail::thread_cpu_seconds() - cpu_at_start;
  if (phase.completes_cycle) runtime_.note_reclaimed(runtime_.usage());
  stand_aside([&] { runtime_.report_phase(&EventSink::on_phase_end, phase); });
}

}  // namespace gclab
