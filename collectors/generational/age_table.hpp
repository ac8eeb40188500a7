// DefNew's and ParNew's tenuring threshold: the age that keeps the survivors within TargetSurvivorRatio of
// their space (Ungar and Jackson, OOPSLA 1988).
#pragma once

#include <gclab/collectors/generational/generations.hpp>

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
    const auto& by_age = evacuated.survivors_by_age;
    const Bytes desired = align_down(
        generations_.young().to().capacity() * *generations_.flags().target_survivor_ratio / 100, kWord);
    unsigned age = 1;
    for (Bytes total; age < by_age.size(); ++age) {
      total += by_age[age];
      if (total > desired) break;
    }
    threshold_ = std::min(age, max_threshold_);
    event.tenuring_threshold = threshold_;
    event.tenuring = {desired, max_threshold_, {by_age.begin(), by_age.end()}};
  }

 private:
  Generations& generations_;
  unsigned max_threshold_;
  unsigned threshold_;
};

}  // namespace gclab
