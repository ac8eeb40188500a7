// How long collections pause, and what they cost: a kind's share of the time since its last collection.
// It is told the time and reads no clock.
#pragma once

#include <utility>

#include <gclab/collectors/hotspot/sizing/adaptive_flags.hpp>
#include <gclab/core/base/decaying_average.hpp>
#include <gclab/core/plugin/pause.hpp>

namespace gclab {

/// Of young collections, or of full ones.
class TimesOfKind {
 public:
  explicit TimesOfKind(const AdaptiveFlags& flags)
      : pause_{*flags.time_weight, *flags.pause_padding},
        cost_{*flags.time_weight},
        period_{*flags.time_weight} {}

  void add(Interval pause) { add(pause.seconds(), pause.seconds(), pause.end_seconds); }
  /// For a cycle, which pauses more than once.
  void add(double longest_seconds, double total_seconds, double end_seconds) {
    const double period = end_seconds - std::exchange(last_end_, end_seconds);
    pause_.add(longest_seconds);
    period_.add(period);
    if (period > 0) cost_.add(total_seconds / period);
  }
  /// A collection that says nothing about the heap's size still starts a new period.
  void pass_over(Interval pause) { last_end_ = pause.end_seconds; }

  std::uint64_t count() const { return pause_.count(); }
  double padded_pause() const { return pause_.padded(); }
  double cost() const { return cost_.mean(); }
  /// The cost, which fades once collections of this kind have stayed away for many of their periods.
  double fading_cost(double now) const {
    const double patience = kPeriodsBeforeFading * period_.mean();
    return now - last_end_ > patience ? cost() * patience / (now - last_end_) : cost();
  }

 private:
  static constexpr double kPeriodsBeforeFading = 10;

  DecayingAverage pause_;
  DecayingAverage cost_;
  DecayingAverage period_;
  double last_end_ = 0;
};

struct CollectionTimes {
  explicit CollectionTimes(const AdaptiveFlags& flags) : young{flags}, full{flags} {}

  double cost() const { return std::min(1.0, young.cost() + full.cost()); }

  TimesOfKind young;
  TimesOfKind full;
};

}  // namespace gclab
