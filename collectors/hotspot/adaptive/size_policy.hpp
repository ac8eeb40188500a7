// HotSpot's adaptive size policy. After each collection it serves the first goal that is missed:
//
//   1. Pauses under their goal. Shrink the generation whose pause is the longer.
//   2. Throughput. Grow each generation by its share of the cost.
//   3. Footprint, which is never met. Shrink each generation by its share of the free room.
//
// Under a pause goal eden also has a ceiling, which HotSpot lacks.
// It only decides, from the figures that it is given, so its tests are exact. ergonomics.hpp applies it.
#pragma once

#include <gclab/collectors/hotspot/adaptive/collection_times.hpp>
#include <gclab/collectors/hotspot/adaptive/eden_ceiling.hpp>
#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/memory/sizes.hpp>

namespace gclab {

/// The one that AlwaysTenure or NeverTenure asks for, if either does.
std::optional<unsigned> fixed_tenuring_threshold(const FlagSet& flags);

class SizePolicy {
 public:
  struct YoungFacts {
    Interval pause;
    Bytes eden;  ///< This and the next are capacities.
    Bytes survivor;
    Bytes survived;
    Bytes overflowed{};  ///< What was promoted, if the survivor space ran full.
    Bytes old_capacity{};
    Bytes smallest;  ///< The bounds of the generation.
    Bytes largest;
  };
  struct OldFacts {
    double now;
    Bytes eden;
    Bytes capacity;
    Bytes used;
    Bytes next_promotion{};
    Bytes smallest;
    Bytes largest;
  };
  struct YoungSizes {
    Bytes eden;
    Bytes survivor;
  };

  SizePolicy(const FlagSet& flags, const HeapSizes& sizes, const CollectionTimes& times);

  // `times` has the collection already. Each adds its decisions to the report.

  YoungSizes after_young(const YoungFacts& facts, SizingReport& report);
  /// The old generation's capacity.
  Bytes after_full(const OldFacts& facts, SizingReport& report);

  unsigned tenuring_threshold() const { return threshold_; }
  /// What the old generation should have free, beyond the next promotion.
  Bytes old_room() const { return old_room_; }
  SizingInputs inputs(Bytes next_promotion) const;

 private:
  enum class Goal : std::uint8_t { kYoungPause, kFullPause, kThroughput, kFootprint };

  struct Step {
    Bytes size;
    const char* reason;
  };

  Goal first_missed(double young_pause_goal, double now) const;
  bool has_warmed_up() const;

  Bytes next_survivor(const YoungFacts& facts, Bytes young_limit, SizingReport& report);
  void move_threshold(bool overflowed, bool at_limit, SizingReport& report);
  Step next_eden(const YoungFacts& facts) const;
  Step next_old_room(const OldFacts& facts) const;

  Bytes grown(Bytes size, unsigned percent, const TimesOfKind& kind) const;
  Bytes shrunk(Bytes size, unsigned increment_percent, double share = 1) const;

  const AdaptiveFlags& flags_;
  const SizingFlags& sizing_;
  const CollectionTimes& times_;
  Bytes grain_;
  double pause_goal_;  ///< In seconds, as is the next.
  double young_pause_goal_;
  double throughput_goal_;
  unsigned max_threshold_;
  bool threshold_is_fixed_;

  unsigned threshold_;
  unsigned young_supplement_;
  unsigned old_supplement_;
  Bytes old_room_;
  DecayingAverage survived_;
  EdenCeiling ceiling_{young_pause_goal_, grain_};
};

}  // namespace gclab
