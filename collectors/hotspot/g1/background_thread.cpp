#include "background_thread.hpp"

namespace gclab::g1 {

void BackgroundThread::run(Background& background) {
  background.count_helpers([this] { return workers_.take_helpers_cpu_seconds(); });
  while (!background.ending().stop_requested()) {
    if (cycle_.stage() != Stage::kIdle) {
      run_cycle(background);
    } else if (should_refine_.exchange(false)) {
      refine(background);
    } else {
      background.stand_aside([&] { requests_.sleep(background.ending(), std::chrono::hours{24}); });
    }
  }
}

void BackgroundThread::run_cycle(Background& background) {
  std::function<void()> between_steps;
  if (hooks_.between_steps) between_steps = [this] { hooks_.between_steps(phase_); };
  // Another cycle may have started by the time that this thread finds its own abandoned.
  const std::uint64_t number = cycle_.number();
  const auto is_mine = [this, number] { return cycle_.number() == number && cycle_.stage() != Stage::kIdle; };
  Pacer pacer{background, is_mine, between_steps};
  const auto pause_for = [&](CollectionKind kind, FunctionRef<void(CollectionScope&)> work) {
    background.pause(
        kind, hotspot::kConcurrentCycle, [&] { return pacer.goes_on(); },
        [&](Pause& pause) {
          CollectionScope collection{pause, kind, pause.cause()};
          work(collection);
        });
  };

  if (!run_phase(pacer, "root-region-scan", Stage::kRootRegions, &Cycle::scan_root_regions)) return;
  if (!run_phase(pacer, "mark", Stage::kMark, &Cycle::mark)) return;
  pause_for(hotspot::kRemark, [this](CollectionScope& collection) { cycle_.remark(collection); });
  if (!run_phase(pacer, "scrub", Stage::kScrub, &Cycle::scrub)) return;
  pause_for(hotspot::kCleanup, [this](CollectionScope&) { cycle_.clean_up(); });
  // If the next has begun meanwhile, its end serves the requests.
  if (run_phase(pacer, "rebuild", Stage::kRebuild, &Cycle::rebuild) && cycle_.number() == number)
    requests_.note_finished();
}

bool BackgroundThread::run_phase(Pacer& pacer, const char* name, Stage stage, Step step) {
  if (!pacer.goes_on()) return false;
  phase_ = stage;
  bool completed = false;
  pacer.background().run_phase(name, [&](ConcurrentPhase& phase) {
    completed = pacer.repeat([&] { return (cycle_.*step)(workers_, pacer); });
    phase.abandoned = !completed;
    phase.completes_cycle = completed && stage == Stage::kRebuild;
  });
  return completed;
}

void BackgroundThread::refine(Background& background) {
  if (parts_.candidates.waiting().empty()) return;
  background.run_phase("refine", [&](ConcurrentPhase&) {
    // One step: a pause would take the cards itself.
    RegionPackets{parts_.regions.select_with_archive(std::mem_fn(&Region::is_old)), &parts_.regions.archive()}
        .step(
            workers_, "refine", [&] { return background.pause_wanted(); },
            [this](Worker&, Region& region, Span rest) {
              parts_.remembered_sets.refine(region, RegionPackets::little_of(rest));
              return RegionPackets::little_of(rest).end;
            });
  });
}

}  // namespace gclab::g1
