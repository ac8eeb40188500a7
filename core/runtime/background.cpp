#include <gclab/core/plugin/background.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {

Background::Background(detail::Runtime& runtime, std::stop_token ending)
    : runtime_{runtime}, safepoint_{runtime.world.background()}, ending_{std::move(ending)} {
  safepoint_.unblock();
}

Background::~Background() { safepoint_.block(); }

const HeapContext& Background::heap() const { return runtime_.context; }

double Background::uptime_seconds() const { return runtime_.uptime_seconds(); }

bool Background::keeps_soft_reference(std::uint64_t last_use_ms) const {
  return !runtime_.soft_references.has_expired(last_use_ms);
}

void Background::stand_aside(FunctionRef<void()> wait) {
  runtime_.phases.note_standing_aside();
  safepoint_.block();
  wait();
  runtime_.context.forced.delay(RaceWindow::kConcurrentStep);
  safepoint_.unblock();
  runtime_.phases.note_return();
}

void Background::pause(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                       FunctionRef<void(Pause&)> work) {
  runtime_.context.forced.delay(RaceWindow::kPauseRequest);
  detail::World::Lock lock{runtime_.world, &safepoint_};
  if (still_wanted()) runtime_.pauses.run_for_collector(lock, {kind, cause}, /*moves=*/false, work);
}

void Background::pause_to_move(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                               FunctionRef<void(Pause&)> work) {
  runtime_.context.forced.delay(RaceWindow::kPauseRequest);
  detail::World::Lock lock{runtime_.world, &safepoint_};
  detail::Pauses& pauses = runtime_.pauses;
  if (!still_wanted() || pauses.run_for_collector(lock, {kind, cause}, /*moves=*/true, work)) return;
  pauses.gc_locker().await_collection(lock, {CollectionKind::kYoung, cause}, /*insists=*/true);
  // This pause opens the gate, so it is needed in any case.
  pauses.run_for_collector(lock, {kind, cause}, /*moves=*/true, [&](Pause& pause) {
    if (still_wanted()) work(pause);
  });
}

bool Background::take_roots() {
  const std::unique_lock lock = runtime_.tables.lock_last();
  return runtime_.pass_shared_roots();
}

void Background::with_weak_tables(FunctionRef<void(detail::WeakTables&)> use) {
  const std::unique_lock lock = runtime_.tables.lock_last();
  use(runtime_.weak_tables);
}

void Background::handshake(Handshake visit) { runtime_.mutators.handshake(visit); }

void Background::count_helpers(std::function<double()> take_cpu_seconds) {
  runtime_.phases.count_helpers(std::move(take_cpu_seconds));
}

void Background::run_phase(const char* name, FunctionRef<void(ConcurrentPhase&)> work) {
  const auto report = [this] {
    // A pause is reported under this lock, after the world has resumed, and must come before what it began.
    const detail::World::Lock lock{runtime_.world, nullptr};
    for (const auto& [handler, phase] : runtime_.phases.take()) runtime_.events.emit(handler, phase);
  };
  ConcurrentPhase phase{.name = name, .start_seconds = uptime_seconds()};
  runtime_.phases.note_start(name);
  stand_aside(report);

  work(phase);

  if (const auto usage = phase.completes_cycle ? runtime_.collector->sample_usage() : std::nullopt)
    runtime_.note_reclaimed(*usage);
  runtime_.phases.note_end(std::move(phase));
  stand_aside(report);
}

}  // namespace gclab
