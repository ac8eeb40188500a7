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
  runtime_.phases().note_standing_aside();
  safepoint_.block();
  wait();
  runtime_.context().forced.delay(RaceWindow::kConcurrentStep);
  safepoint_.unblock();
  runtime_.phases().note_return();
}

void Background::pause(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                       FunctionRef<void(Pause&)> work) {
  runtime_.pause_for_background(kind, cause, still_wanted, work);
}

void Background::count_helpers(std::function<double()> take_cpu_seconds) {
  runtime_.phases().count_helpers(std::move(take_cpu_seconds));
}

void Background::run_phase(const char* name, FunctionRef<void(ConcurrentPhase&)> work) {
  const auto report = [this] { stand_aside([this] { runtime_.report_phases(); }); };
  ConcurrentPhase phase{.name = name, .start_seconds = uptime_seconds()};
  runtime_.phases().note_start(name);
  report();

  work(phase);

  if (phase.completes_cycle) runtime_.note_reclaimed(runtime_.usage());
  runtime_.phases().note_end(std::move(phase));
  report();
}

}  // namespace gclab
