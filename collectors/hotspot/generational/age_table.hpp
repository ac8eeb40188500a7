// DefNew's and ParNew's tenuring threshold: the age that keeps the survivors within TargetSurvivorRatio of
// their space.
#pragma once

#include <gclab/collectors/hotspot/generational/generations.hpp>

namespace gclab {

class AgeTable {
 public:
  explicit AgeTable(Generations& generations) : generations_{generations} {}

  /// Under its threshold, which it then sets anew. False if promotion failed.
  bool scavenge(CollectionScope& collection, Generations::Scavenge settings) {
    settings.tenuring_threshold = threshold_;
    settings.threshold_is_negotiable = true;
    const Evacuated evacuated = generations_.scavenge(collection, settings);
    if (evacuated.failed) return false;
    const Bytes desired = align_down(
        generations_.young().to().capacity() * *generations_.flags().target_survivor_ratio / 100, kWord);
    threshold_ = evacuated.next_threshold(desired, max_threshold_, collection.event());
    return true;
  }

 private:
  Generations& generations_;
  unsigned max_threshold_ = generations_.heap().sizes.max_tenuring_threshold;
  unsigned threshold_ = max_threshold_;
};

}  // namespace gclab
