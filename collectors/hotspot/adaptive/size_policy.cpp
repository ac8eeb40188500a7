#include <gclab/collectors/hotspot/adaptive/size_policy.hpp>
#include <gclab/collectors/hotspot/generational/generation_flags.hpp>
#include <gclab/collectors/toolkit/evacuate/evacuate.hpp>

namespace gclab {
namespace {

constexpr std::uint64_t kCollectionsToWarmUp = 5;
constexpr std::uint64_t kYoungSupplementHalfLife = 8;
constexpr std::uint64_t kOldSupplementHalfLife = 2;
/// One kind of collection must cost this many times the other before the threshold moves.
constexpr double kCostTolerance = 1.1;

double seconds_of(const Flag<std::uint64_t>& milliseconds) {
  return static_cast<double>(*milliseconds) / 1000;
}

/// Beside `used`, so much free room makes up that percentage.
Bytes room_for(Bytes used, unsigned free_percent) {
  return whole_bytes(free_percent < 100 ? real(used) * free_percent / (100 - free_percent) : HUGE_VAL);
}

}  // namespace

std::optional<unsigned> fixed_tenuring_threshold(const FlagSet& flags) {
  if (*flags.get<SizingFlags>().always_tenure) return 0;
  if (*flags.get<GenerationFlags>().never_tenure) return Evacuation::kNeverTenure;
  return std::nullopt;
}

SizePolicy::SizePolicy(const FlagSet& flags, const HeapSizes& sizes, const CollectionTimes& times)
    : flags_{flags.get<AdaptiveFlags>()},
      sizing_{flags.get<SizingFlags>()},
      times_{times},
      grain_{sizes.alignment},
      pause_goal_{seconds_of(flags_.pause_goal_ms)},
      young_pause_goal_{std::min(pause_goal_, seconds_of(flags_.young_pause_goal_ms))},
      throughput_goal_{1 - 1 / (1 + static_cast<double>(*flags_.time_ratio))},
      max_threshold_{sizes.max_tenuring_threshold},
      threshold_is_fixed_{fixed_tenuring_threshold(flags).has_value()},
      threshold_{
          fixed_tenuring_threshold(flags).value_or(std::min(*flags_.initial_threshold, max_threshold_))},
      young_supplement_{*flags_.young_supplement},
      old_supplement_{*flags_.old_supplement},
      old_room_{std::min(sizes.eden_initial, sizes.old.initial)},
      survived_{*flags.get<GenerationFlags>().average_weight, *flags_.survivor_padding} {}

SizingInputs SizePolicy::inputs(Bytes next_promotion) const {
  return {.young_cost = times_.young.cost(),
          .full_cost = times_.full.cost(),
          .throughput_goal = throughput_goal_,
          .young_pause_seconds = times_.young.padded_pause(),
          .full_pause_seconds = times_.full.padded_pause(),
          .survived = survived_.padded_bytes(),
          .promoted = next_promotion};
}

SizePolicy::Goal SizePolicy::first_missed(double young_pause_goal, double now) const {
  const double young = times_.young.padded_pause();
  const double full = times_.full.padded_pause();
  if (full > pause_goal_ && full >= young) return Goal::kFullPause;
  if (young > young_pause_goal) return Goal::kYoungPause;
  const double throughput = 1 - times_.young.cost() - times_.full.fading_cost(now);
  return std::max(throughput, 0.0) < throughput_goal_ ? Goal::kThroughput : Goal::kFootprint;
}

bool SizePolicy::has_warmed_up() const { return times_.young.count() >= kCollectionsToWarmUp; }

SizePolicy::YoungSizes SizePolicy::after_young(const YoungFacts& facts, SizingReport& report) {
  survived_.add(real(facts.survived + facts.overflowed));
  ceiling_.note(facts.pause.seconds(), facts.eden);

  // Free ratios bound the old generation, and so the young one too.
  const bool follows_old = sizing_.min_heap_free_ratio.request().value_or(0) != 0 ||
                           sizing_.max_heap_free_ratio.request().value_or(100) != 100;
  const Bytes share = align_down(facts.old_capacity / *sizing_.new_ratio, grain_);
  const Bytes largest =
      follows_old ? std::min(std::max({share, facts.smallest, grain_ * 3}), facts.largest) : facts.largest;

  const Bytes survivor = next_survivor(facts, largest, report);
  const auto beside_survivors = [&](Bytes young) {
    return std::max(young, survivor * 2 + grain_) - survivor * 2;
  };
  const auto [wanted, reason] = next_eden(facts);
  const Bytes eden = std::clamp(wanted, beside_survivors(facts.smallest), beside_survivors(largest));
  report.decisions.push_back({"eden", facts.eden.count, eden.count, reason});

  if (times_.young.count() % kYoungSupplementHalfLife == 0) young_supplement_ /= 2;
  return {eden, survivor};
}

Bytes SizePolicy::next_survivor(const YoungFacts& facts, Bytes young_limit, SizingReport& report) {
  if (!*flags_.adapts_survivors || !has_warmed_up()) return facts.survivor;
  const Bytes wanted = std::max(align_up(survived_.padded_bytes(), grain_), grain_);
  const Bytes limit = std::max(align_down(young_limit / *sizing_.min_survivor_ratio, grain_), grain_);
  const Step step = wanted > limit ? Step{limit, "survivor_limit"} : Step{wanted, "survived"};
  report.decisions.push_back({"survivor", facts.survivor.count, step.size.count, step.reason});
  if (!threshold_is_fixed_) move_threshold(facts.overflowed != 0_B, wanted > limit, report);
  return step.size;
}

void SizePolicy::move_threshold(bool overflowed, bool at_limit, SizingReport& report) {
  const unsigned before = threshold_;
  const char* reason = "balanced";
  if (overflowed || at_limit || times_.young.cost() > times_.full.cost() * kCostTolerance) {
    reason = overflowed ? "survivor_overflow" : at_limit ? "survivor_limit" : "young_cost";
    if (threshold_ > 1) --threshold_;
  } else if (times_.full.cost() > times_.young.cost() * kCostTolerance) {
    reason = "full_cost";
    if (threshold_ < max_threshold_) ++threshold_;
  }
  report.decisions.push_back({"tenuring_threshold", before, threshold_, reason});
}

SizePolicy::Step SizePolicy::next_eden(const YoungFacts& facts) const {
  const Goal goal = first_missed(young_pause_goal_, facts.pause.end_seconds);
  const unsigned increment = *flags_.young_increment;
  Step step{facts.eden, "warming_up"};
  if (goal == Goal::kYoungPause) {
    step = {shrunk(facts.eden, increment), "young_pause"};
  } else if (goal == Goal::kFullPause) {
    // Eden stands still, but for what the ceiling gives back.
    step = {std::max(facts.eden, ceiling_.before_misses()), "full_pause"};
  } else if (goal == Goal::kThroughput) {
    step = {grown(facts.eden, increment + young_supplement_, times_.young), "throughput"};
  } else if (has_warmed_up()) {
    step = {shrunk(facts.eden, increment, real(facts.eden) / real(facts.eden + old_room_)), "footprint"};
  }

  const Bytes bounded = ceiling_.bound(step.size);
  return bounded < step.size ? Step{bounded, "pause_ceiling"} : step;
}

Bytes SizePolicy::after_full(const OldFacts& facts, SizingReport& report) {
  const auto [wanted, reason] = next_old_room(facts);
  const Bytes limit = std::max(align_down(facts.largest - facts.used, grain_), old_room_);
  const Bytes before = std::exchange(old_room_, std::min(std::max(wanted, grain_), limit));
  report.decisions.push_back({"old_room", before.count, old_room_.count, reason});
  if (times_.full.count() % kOldSupplementHalfLife == 0) old_supplement_ /= 2;

  const Bytes least = room_for(facts.used, sizing_.min_heap_free_ratio.request().value_or(0));
  const Bytes most = room_for(facts.used, sizing_.max_heap_free_ratio.request().value_or(100));
  const Bytes room = old_room_ + facts.next_promotion;
  const Bytes bounded = std::max(std::min(room, most), least);
  const Bytes capacity = std::clamp(align_up(facts.used + bounded, grain_), facts.smallest, facts.largest);
  report.decisions.push_back(
      {"old", facts.capacity.count, capacity.count, bounded == room ? reason : "free_ratio"});
  return capacity;
}

SizePolicy::Step SizePolicy::next_old_room(const OldFacts& facts) const {
  const unsigned increment = *flags_.old_increment;
  switch (first_missed(pause_goal_, facts.now)) {
    case Goal::kYoungPause:
      return {old_room_, "young_pause"};
    case Goal::kFullPause:
      return {shrunk(old_room_, increment), "full_pause"};
    case Goal::kThroughput:
      return {grown(old_room_, increment + old_supplement_, times_.full), "throughput"};
    case Goal::kFootprint:
      break;
  }
  if (!has_warmed_up()) return {old_room_, "warming_up"};
  return {shrunk(old_room_, increment, real(old_room_) / real(old_room_ + facts.eden)), "footprint"};
}

Bytes SizePolicy::grown(Bytes size, unsigned percent, const TimesOfKind& kind) const {
  const double share = kind.cost() > 0 ? kind.cost() / times_.cost() : 0;
  return align_up(size + whole_bytes(real(align_up(size * percent / 100, grain_)) * share), grain_);
}

Bytes SizePolicy::shrunk(Bytes size, unsigned increment_percent, double share) const {
  const Bytes step = align_down(size * increment_percent / 100 / *flags_.decrement_divisor, grain_);
  return align_up(size - whole_bytes(real(step) * share), grain_);
}

}  // namespace gclab
