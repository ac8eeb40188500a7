// The GC overhead limit: a program that does next to nothing but collect is told that memory has run out.
//
// A full collection that nobody asked for is a strike if collections take over GCTimeLimit of the time, and
// it leaves under GCHeapFreeLimit of both eden and the old generation free. Any other such collection, or a
// young one that succeeds, ends the series.
#pragma once

#include <gclab/collectors/hotspot/adaptive/collection_times.hpp>
#include <gclab/collectors/hotspot/generational/generations.hpp>

namespace gclab {

class OverheadLimit {
 public:
  OverheadLimit(Generations& generations, const CollectionTimes& times)
      : generations_{generations}, times_{times} {}

  void note_young() { strikes_ = 0; }
  void note_full() { strikes_ = is_strike() ? strikes_ + 1 : 0; }

  /// The next collection must clear all soft references, since it may be the last.
  bool is_near() const { return strikes_ >= kStrikes - 1; }
  /// True if the series has reached the limit, which ends it.
  bool take_exceeded() {
    const bool exceeded = strikes_ >= kStrikes;
    if (exceeded) strikes_ = 0;
    return exceeded;
  }

 private:
  static constexpr unsigned kStrikes = 5;

  bool is_strike() const {
    const GenerationFlags& flags = generations_.flags();
    const auto is_full = [&](Bytes used, Bytes largest) {
      return (largest - used) * 100 < largest * *flags.free_limit;
    };
    YoungSpaces& young = generations_.young();
    return times_.cost() * 100 > *flags.time_limit &&
           is_full(generations_.old().used(), generations_.old().reserved().size()) &&
           is_full(young.eden().used(),
                   young.reserved().size() - young.from().capacity() - young.to().capacity());
  }

  Generations& generations_;
  const CollectionTimes& times_;
  unsigned strikes_ = 0;
};

}  // namespace gclab
