// When a cycle starts. It is told the time and reads no clock, so its decisions can be tested exactly.
#pragma once

#include "cms_flags.hpp"

namespace gclab::cms {

class Trigger {
 public:
  struct Facts {
    double now = 0;
    Bytes used;  ///< Of the old generation, as is the next.
    Bytes capacity;
    bool requested = false;
    bool young_collection_will_fail = false;
    bool has_grown = false;        ///< For an allocation or a promotion, since the last cycle.
    double permanent_percent = 0;  ///< This and the next only if cycles sweep the permanent generation.
    bool permanent_has_grown = false;
  };

  explicit Trigger(const FlagSet& flags);

  /// Why a cycle should start, as the result names it; null if none should.
  const char* reason(const Facts& facts) const;

  /// `allocated` is all that the old generation has been given so far.
  void note_young_collection(double now, Bytes allocated);
  void note_cycle_start(double now) { cycle_start_ = now; }
  /// Only of a cycle that was completed.
  void note_cycle_end(double now) { cycle_seconds_.add(now - cycle_start_); }

 private:
  const CmsFlags& flags_;
  double initiating_percent_;
  double permanent_initiating_percent_;
  double cycle_start_ = 0;
  double last_young_ = 0;
  Bytes allocated_;
  DecayingAverage cycle_seconds_{*flags_.average_weight, /*padding=*/0, /*warm_up=*/1};
  DecayingAverage young_interval_ = cycle_seconds_;
  DecayingAverage bytes_per_interval_ = cycle_seconds_;
};

}  // namespace gclab::cms
