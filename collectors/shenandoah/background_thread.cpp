#include "background_thread.hpp"

namespace gclab::shenandoah {
namespace {

constexpr Cause kConcurrentCycle{"Concurrent GC"};
constexpr Pacing::Clock::duration kLongestOldTurn = std::chrono::milliseconds{100};
/// Weak loads can keep adding a little to a marking. After so many tries to end it, a pause marks for a
/// moment.
constexpr unsigned kQuietTries = 3;
constexpr std::chrono::microseconds kLongestMarkingInPause{200};

void shake_hands(Background& background) {
  background.handshake([](MutatorPart& /*part*/, const RootSet& /*roots*/) {});
}

}  // namespace

void BackgroundThread::run(Background& background) {
  background.count_helpers([this] { return workers_.take_helpers_cpu_seconds(); });
  while (!background.ending().stop_requested()) {
    if (cycle_.stage() == Stage::kIdle && wants_cycle()) {
      cycle_start_ = Clock::now();
      paused_ = {};
      cycle_.start();
    }
    if (cycle_.stage() == Stage::kIdle && !parts_.old.is_on()) {
      sleep(background);
    } else if (run_stage(background)) {
      end_stage(background);
    }
  }
}

void BackgroundThread::sleep(Background& background) const {
  const Clock::duration longest = runs_back_to_back() ? rest_end_ - Clock::now() : std::chrono::hours{24};
  background.stand_aside([&] {
    parts_.pacing.requests().sleep(background.ending(),
                                   std::chrono::floor<std::chrono::milliseconds>(longest));
  });
}

bool BackgroundThread::wants_cycle() const {
  if (parts_.old.is_on() && Clock::now() < old_turn_end_) return false;
  return parts_.pacing.is_due() || cycle_.is_requested() ||
         (runs_back_to_back() && Clock::now() >= rest_end_);
}

bool BackgroundThread::run_stage(Background& background) {
  const Stage stage = cycle_.stage();
  const char* const name = cycle_.phase_name();
  const auto is_current = [this, turn = cycle_.turn()] { return cycle_.turn() == turn; };
  std::function<void()> between_steps;
  if (hooks_.allows_step) between_steps = [] { std::this_thread::yield(); };
  // Workers ask this often, so it leaves out all but the usual reason.
  const auto is_preempted = [&] {
    return stage == Stage::kIdle && parts_.pacing.is_due() && Clock::now() >= old_turn_end_;
  };
  Pacer pacer = Pacer{background, is_current, between_steps}.interrupted_by(is_preempted);

  bool is_done = false;
  background.run_phase(name, [&](ConcurrentPhase& phase) {
    pacer.repeat([&] {
      if (hooks_.allows_step && !hooks_.allows_step(name)) return false;
      is_done = cycle_.work({workers_, pacer});
      return is_done || (stage == Stage::kIdle && wants_cycle());
    });
    phase.abandoned = !pacer.goes_on();
    phase.completes_cycle = is_done && stage == Stage::kRelease;
    if (phase.completes_cycle)
      old_turn_end_ = Clock::now() + std::min((Clock::now() - cycle_start_) * 2, kLongestOldTurn);
  });
  return is_done && pacer.goes_on();
}

void BackgroundThread::mark_briefly(Background& background) {
  const Pacer pacer = Pacer{background, [] { return true; }}.interrupted_by(
      [end = Clock::now() + kLongestMarkingInPause] { return Clock::now() >= end; });
  cycle_.work({workers_, pacer});
}

void BackgroundThread::end_stage(Background& background) {
  const std::optional<CollectionKind> kind = cycle_.pause_to_end_stage();
  if (!kind) {
    cycle_.end_stage();
    if (cycle_.stage() != Stage::kIdle) shake_hands(background);
    return;
  }
  const auto is_wanted = [this, turn = cycle_.turn()] {
    return cycle_.turn() == turn && (cycle_.may_end_stage() || ++failed_tries_ > kQuietTries);
  };
  const auto end = [&](Pause& pause) {
    CollectionScope collection{pause, *kind, pause.cause()};
    if (!cycle_.may_end_stage()) mark_briefly(background);
    if (!cycle_.may_end_stage()) return;
    failed_tries_ = 0;
    if (kind == kInitMark) collection.event().trigger = cycle_.trigger();
    if (kind == kInitEvacuation)
      collection.verify_marks([this](Ref object) { return cycle_.is_marked(object); });
    if (kind == kInitMark || kind == kInitEvacuation) pause.defer_roots();
    cycle_.end_stage();
  };
  // It flushes the logs, and waits out a mutator that is far from its next poll while the others still run.
  shake_hands(background);
  const Pacing::Time start = Clock::now();
  kind == kInitEvacuation ? background.pause_to_move(*kind, kConcurrentCycle, is_wanted, end)
                          : background.pause(*kind, kConcurrentCycle, is_wanted, end);
  paused_ += Clock::now() - start;
  rest_end_ = Clock::now() + paused_;
}

}  // namespace gclab::shenandoah
