// Keeps nearly all young pauses within their goal. HotSpot's steps alone swing the pause around it: eden
// grows by a fifth whenever the mean is below, and shrinks by a twentieth.
//
// The first miss puts a ceiling on eden. Each miss lowers it by a fifth to a half, so one slow pause does
// little harm. Each other pause raises it by a small share of the room between the slower pauses and the
// goal.
#pragma once

#include <optional>

#include <gclab/core/base/decaying_average.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab {

class EdenCeiling {
 public:
  EdenCeiling(double goal_seconds, Bytes grain) : goal_{goal_seconds}, grain_{grain} {}

  void note(double pause_seconds, Bytes eden) {
    // A long pause says no more than a slight miss about how often there will be one.
    pauses_.add(std::min(pause_seconds, goal_));
    if (pause_seconds > goal_) {
      ceiling_ = real(eden) * std::max(kAim * goal_ / pause_seconds, kDeepestCut);
      before_misses_ = std::max(before_misses_, eden);
    } else if (ceiling_ && pauses_.padded() < goal_) {
      ceiling_ = std::min(*ceiling_, real(eden + grain_)) * (1 + kRise * (1 - pauses_.padded() / goal_));
    }
  }

  Bytes bound(Bytes eden) const {
    return ceiling_ ? std::min(eden, align_down(whole_bytes(*ceiling_), grain_)) : eden;
  }
  /// The largest eden that it has cut.
  Bytes before_misses() const { return before_misses_; }

 private:
  static constexpr double kAim = 0.8;
  static constexpr double kDeepestCut = 0.5;
  static constexpr double kRise = 0.1;

  double goal_;
  Bytes grain_;
  DecayingAverage pauses_{/*weight_percent=*/15, /*padding=*/3};
  std::optional<double> ceiling_;
  Bytes before_misses_;
};

}  // namespace gclab
