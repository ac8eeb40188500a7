// Resizes the heap after a full collection under DefNew or ParNew. The old generation keeps its free share
// between MinHeapFreeRatio and MaxHeapFreeRatio, and the young one follows it by NewRatio.
#pragma once

#include <gclab/collectors/generational/generations.hpp>
#include <gclab/collectors/sizing/sizing_flags.hpp>

namespace gclab {

class Resizer {
 public:
  explicit Resizer(Generations& generations)
      : generations_{generations}, flags_{generations.heap().flags.get<SizingFlags>()} {}

  void note_pause_start() { capacity_at_start_ = generations_.old().space().capacity(); }
  /// What promotion has added to the old generation since then.
  Bytes growth_in_pause() const { return generations_.old().space().capacity() - capacity_at_start_; }

  void resize() {
    resize_old();
    resize_young();
  }

 private:
  /// The capacity at which that percentage of the old generation is free, within its initial and maximum
  /// size.
  Bytes capacity_for(unsigned free_percent) const;
  void resize_old();
  void resize_young();

  Generations& generations_;
  const SizingFlags& flags_;
  Bytes capacity_at_start_;
  /// Successive collections give back 0, 10, 40 and then 100 percent of the excess, so that one lull between
  /// two busy phases does not shrink the heap only for it to grow again.
  unsigned shrink_percent_ = 0;
};

}  // namespace gclab
