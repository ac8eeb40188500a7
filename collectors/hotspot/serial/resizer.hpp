// Resizes the heap under DefNew or ParNew. After a full collection the old generation keeps its free share
// between MinHeapFreeRatio and MaxHeapFreeRatio. The young one follows it by NewRatio, after any collection
// that leaves no survivors.
#pragma once

#include <gclab/collectors/hotspot/generational/generations.hpp>
#include <gclab/collectors/hotspot/sizing/sizing_flags.hpp>

namespace gclab {

enum class OldResize : std::uint8_t { kEitherWay, kOnlyUp, kToMaximum };

class Resizer {
 public:
  explicit Resizer(Generations& generations)
      : generations_{generations}, flags_{generations.heap().flags.get<SizingFlags>()} {}

  void note_pause_start() { capacity_at_start_ = generations_.old().space().capacity(); }
  /// What promotion has added to the old generation since then.
  Bytes growth_in_pause() const { return generations_.old().space().capacity() - capacity_at_start_; }

  /// Of each one that succeeds.
  void note_young_collection() {
    past_start_up_ |= young_collections_++ >= generations_.tenuring_threshold();
  }

  /// True if a size changed.
  bool resize_after_young() { return past_start_up_ && resize_young(); }
  void resize_after_full(OldResize rule);
  /// What the old generation lacks for MinHeapFreeRatio, if that is worth a step.
  Bytes shortfall() const;

 private:
  /// The capacity at which that percentage of the old generation is free, within its initial and maximum
  /// size.
  Bytes capacity_for(unsigned free_percent) const;
  void shrink_old();
  bool resize_young();

  Generations& generations_;
  const SizingFlags& flags_;
  Bytes capacity_at_start_;
  /// An object as old as the heap would be tenured by now. Until then a JVM's own objects occupy a survivor
  /// space, so its young generation keeps its initial size.
  bool past_start_up_ = false;
  std::uint64_t young_collections_ = 0;
  /// Successive collections give back 0, 10, 40 and then 100 percent of the excess, so that one lull between
  /// two busy phases does not shrink the heap only for it to grow again.
  unsigned shrink_percent_ = 0;
};

}  // namespace gclab
