// When survivors become old: at MaxTenuringThreshold, or as they are copied while most copies that stay young
// survive again anyway. A sample of the regions then keeps its survivors young, to notice when that changes.
#pragma once

#include "regions.hpp"

namespace gclab::shenandoah {

class TenuringRule {
 public:
  explicit TenuringRule(unsigned threshold) : threshold_{threshold} {}

  /// The age from which an object that survives in that region becomes old. Any thread.
  unsigned age_for(const Region& region) const {
    if ((region.traits & kAnyOld) != 0) return 0;
    const bool is_sampled = region.space.bottom().bits / RegionMap::kGrain.count % kSampled == 0;
    if (is_eager_ && !is_sampled && (region.traits & kCondemned) != 0) return 0;
    return threshold_ - std::min(region.age, threshold_);
  }

  /// After marking, with all young regions.
  void learn(const RegionList& young) {
    Bytes before;
    Bytes now;
    for (const Region* region : young) {
      if (!region->has_copies || region->age != 0) continue;
      before += region->space.used();
      now += region->live;
    }
    if (before != 0_B) is_eager_ = threshold_ <= Header::kMaxAge && now * 2 > before;
  }

 private:
  static constexpr std::size_t kSampled = 7;  ///< One in so many. It is odd, as no region's size is.

  const unsigned threshold_;
  bool is_eager_ = false;
};

}  // namespace gclab::shenandoah
