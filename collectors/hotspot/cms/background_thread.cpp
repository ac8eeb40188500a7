#include "background_thread.hpp"

#include "phases.hpp"

namespace gclab::cms {
namespace {

using namespace std::chrono_literals;

Staff staff_for(const Flag<bool>& parallel) { return *parallel ? Staff::kAll : Staff::kOne; }

const char* name_of(Stage stage) {
  constexpr std::array kNames{"idle", "mark", "preclean", "abortable-preclean", "sweep", "reset"};
  return kNames.at(static_cast<std::size_t>(stage));
}

}  // namespace

void BackgroundThread::run(Background& background) {
  background.count_helpers([this] { return workers_.take_helpers_cpu_seconds(); });
  std::function<void()> between_steps;
  if (cycle_.hooks.between_steps) between_steps = [this] { cycle_.hooks.between_steps(phase_); };
  Pacer pacer{background, [this] { return cycle_.stage != Stage::kIdle; }, between_steps};
  while (true) {
    background.stand_aside([&] { cycle_.requests.sleep(background.ending(), longest_sleep()); });
    if (background.ending().stop_requested()) return;
    if (run_initial_mark(background)) run_cycle(pacer);
  }
}

std::chrono::milliseconds BackgroundThread::longest_sleep() const {
  constexpr std::chrono::milliseconds kForEver = 24h * 365;
  const std::chrono::milliseconds wanted{*cycle_.flags.wait_ms};
  if (wanted < 0ms) return 1s;  // As in HotSpot.
  return wanted == 0ms ? kForEver : std::min(wanted, kForEver);
}

void BackgroundThread::wake_if_due(double now) {
  // During a cycle there is no telling, so the thread looks for itself when it has ended.
  if (cycle_.stage != Stage::kIdle || reason_to_start(now) != nullptr) cycle_.requests.wake();
}

const char* BackgroundThread::reason_to_start(double now) const {
  const SpaceUsage old = cycle_.old.usage();
  Trigger::Facts facts{now, old.used(), old.range.size(), cycle_.requests.pending(),
                       policy_.young_collection_will_fail()};
  if (cycle_.unloads) {
    const SpaceUsage permanent = cycle_.generations.permanent().usage();
    facts.permanent_percent = 100 * real(permanent.used()) / real(permanent.range.size());
    const auto held = cycle_.permanent.lock_politely();
    facts.permanent_has_grown = cycle_.permanent.has_grown();
  }
  const auto held = cycle_.space.lock_politely();
  facts.has_grown = cycle_.space.has_grown();
  return trigger_.reason(facts);
}

void BackgroundThread::run_cycle(Pacer& pacer) {
  const auto must_yield = [&] { return pacer.must_yield(); };
  if (!run_phase(pacer, Stage::kMark, [&] { return mark(cycle_, pacer, workers_); })) return;
  if (*cycle_.flags.precleaning) {
    if (!run_phase(pacer, Stage::kPreclean, [&] { return preclean(cycle_, pacer, workers_); })) return;
    const auto wait_for_eden = [&] {
      return abortable_preclean(cycle_, pacer, workers_, [this] {
        return cycle_.requests.awaited() || policy_.young_collection_will_fail();
      });
    };
    if (wants_abortable_preclean(cycle_) && !run_phase(pacer, Stage::kAbortablePreclean, wait_for_eden))
      return;
  }
  if (!run_remark(pacer)) return;

  const auto sweep_and_resize = [&] {
    if (!pacer.repeat([&] { return sweep(cycle_, workers_, must_yield); })) return false;
    resize();
    cycle_.full_collections_since_cycle = 0;
    trigger_.note_cycle_end(pacer.background().uptime_seconds());
    return true;
  };
  if (!run_phase(pacer, Stage::kSweep, sweep_and_resize)) return;
  run_phase(pacer, Stage::kReset,
            [&] { return pacer.repeat([&] { return reset(cycle_, workers_, Staff::kAll, must_yield); }); });
  cycle_.requests.note_finished();
}

bool BackgroundThread::run_phase(Pacer& pacer, Stage stage, FunctionRef<bool()> work) {
  if (!pacer.goes_on()) return false;
  cycle_.stage = phase_ = stage;
  pacer.background().run_phase(name_of(stage), [&](ConcurrentPhase& phase) {
    phase.abandoned = !work();
    phase.completes_cycle = stage == Stage::kSweep && !phase.abandoned;
    phase.sizing = std::exchange(decided_, {});
  });
  return pacer.goes_on();
}

bool BackgroundThread::run_initial_mark(Background& background) {
  const char* reason = nullptr;
  const auto is_due = [&] { return (reason = reason_to_start(background.uptime_seconds())) != nullptr; };
  background.pause(hotspot::kInitialMark, hotspot::kCmsInitialMark, is_due, [&](Pause& pause) {
    const Eden::Joined eden{cycle_.generations.young().eden()};
    {
      CollectionScope collection{pause, hotspot::kInitialMark, pause.cause()};
      collection.event().trigger = reason;
      cycle_.requests.note_begun();
      trigger_.note_cycle_start(background.uptime_seconds());
      initial_mark(cycle_, collection, staff_for(cycle_.flags.parallel_initial_mark));
    }
    initial_mark_ = pause.last_interval();
  });
  return reason != nullptr;
}

bool BackgroundThread::run_remark(Pacer& pacer) {
  const auto goes_on = [&] { return pacer.goes_on(); };
  pacer.background().pause(hotspot::kRemark, hotspot::kCmsFinalRemark, goes_on, [&](Pause& pause) {
    const Eden::Joined eden{cycle_.generations.young().eden()};
    if (*cycle_.flags.scavenge_before_remark && pause.may_move()) policy_.collect_young_if_safe(pause);
    if (!cycle_.is_marking()) return;  // Its promotion failed.
    {
      CollectionScope collection{pause, hotspot::kRemark, pause.cause()};
      remark(cycle_, collection, staff_for(cycle_.flags.parallel_remark));
    }
    remark_ = pause.last_interval();
  });
  return goes_on();
}

void BackgroundThread::resize() {
  const Bytes missing = policy_.growth_after_cycle(initial_mark_, remark_, decided_);
  const auto held = cycle_.space.lock_politely();
  if (missing != 0_B) cycle_.old.expand(missing);
}

}  // namespace gclab::cms
