// DefNew's and ParNew's tenuring threshold: the age that keeps the survivors within TargetSurvivorRatio of
// their space.
#pragma once

#include <gclab/collectors/hotspot/generational/generations.hpp>

namespace gclab {

class AgeTable {
 public:
  explicit AgeTable(Generations& generations)
      : generations_{generations},
        max_threshold_{generations.heap().sizes.max_tenuring_threshold},
        threshold_{max_threshold_} {}

  unsigned threshold() const { return threshold_; }

  /// After a young collection that succeeded.
  void update(const Evacuated& evacuated, CollectionEvent& event) {
    const Bytes desired = align_down(
        generations_.young().to().capacity() * *generations_.flags().target_survivor_ratio / 100, kWord);
    threshold_ = evacuated.next_threshold(desired, max_threshold_, event);
  }

 private:
  Generations& generations_;
  unsigned max_threshold_;
  unsigned threshold_;
};

}  // namespace gclab
