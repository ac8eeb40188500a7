// How many regions are committed: more while pauses take over 1 / (1 + GCTimeRatio) of the time, and after a
// full collection as many as the free ratios ask. Allocation and evacuation also commit what they lack.
#pragma once

#include <deque>

#include "regions.hpp"

namespace gclab::g1 {

class HeapSizer {
 public:
  HeapSizer(const HeapContext& heap, Regions& regions)
      : flags_{heap.flags.get<SizingFlags>()},
        time_ratio_{static_cast<double>(
            heap.flags.get<AdaptiveFlags>().time_ratio.request().value_or(kDefaultTimeRatio))},
        fewest_{std::max<std::size_t>(regions.needed_for(heap.sizes.heap.minimum), 1)},
        regions_{regions} {}

  void after_evacuation(Interval pause) {
    recent_.push_back(pause);
    if (recent_.size() > kRecentPauses) {
      since_ = recent_.front().end_seconds;
      recent_.pop_front();
    }
    double paused = 0;
    for (const Interval& one : recent_) paused += one.seconds();
    if (paused * (1 + time_ratio_) <= pause.end_seconds - since_) return;

    // By a fifth of what is left, but to no more than twice the size.
    const Regions::Census census = regions_.census();
    const std::size_t more =
        std::clamp<std::size_t>((census.reserved - census.committed) / 5, 1, census.committed);
    regions_.resize(census.committed + more);
  }

  void after_full() {
    const Regions::Census census = regions_.census();
    const auto with_free = [&](unsigned percent) {
      return percent == 100 ? census.reserved : (census.old() * 100 + 99 - percent) / (100 - percent);
    };
    regions_.resize(std::max(
        std::clamp(census.committed, with_free(*flags_.min_heap_free_ratio),
                   std::max(with_free(*flags_.min_heap_free_ratio), with_free(*flags_.max_heap_free_ratio))),
        fewest_));
  }

 private:
  static constexpr std::uint64_t kDefaultTimeRatio = 9;
  static constexpr std::size_t kRecentPauses = 10;

  const SizingFlags& flags_;
  double time_ratio_;
  std::size_t fewest_;
  Regions& regions_;
  std::deque<Interval> recent_;
  double since_ = 0;  ///< When the pause before those ended.
};

}  // namespace gclab::g1
