// What one worker prefetches beyond the objects that it has found.
//
// Objects that were made together lie together, so a far one is often the head of a cluster: a record and its
// arrays, say. Fetching all of that with the head saves a miss for each part, but wastes bandwidth where
// objects are lone. A long run is better fetched as it is read. So this follows the size of recent clusters.
#pragma once

#include <algorithm>

#include <gclab/core/base/cache_lines.hpp>

namespace gclab::detail {

class Lookahead {
 public:
  /// For a far object, whose first bytes the kernel fetches. Half a line rounds the rest to the nearest.
  void fetch_cluster(Ref head) {
    ++clusters_;
    prefetch_lines(Span::of(head.address() + kHead + kCacheLine / 2, reach_));
  }

  /// For a near one. A run may go either way.
  void fetch_run(Ref object) const {
    __builtin_prefetch((object.address() + run_distance_).as<void>());
    __builtin_prefetch((object.address() - run_distance_).as<void>());
  }

  /// `traced` is all that the worker has copied or marked so far.
  void adapt(Bytes traced) {
    if (traced - traced_ < kSample) return;
    const Bytes cluster = (traced - traced_) / std::max(clusters_, std::size_t{1});
    reach_ = std::clamp(cluster, kHead, kLongestReach) - kHead;
    run_distance_ = cluster >= kShortestRun ? kRunDistance : 0_B;
    traced_ = traced;
    clusters_ = 0;
  }

  Bytes reach() const { return reach_; }
  bool expects_runs() const { return run_distance_ != 0_B; }

 private:
  static constexpr Bytes kHead = 64_B;
  static constexpr Bytes kLongestReach = 512_B;
  static constexpr Bytes kRunDistance = 1536_B;
  static constexpr Bytes kShortestRun = 1_KiB;
  static constexpr Bytes kSample = 16_KiB;

  Bytes reach_;
  Bytes run_distance_ = kRunDistance;
  Bytes traced_;
  std::size_t clusters_ = 0;
};

}  // namespace gclab::detail
