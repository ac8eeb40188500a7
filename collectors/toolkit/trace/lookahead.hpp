// What one worker expects of the objects that it has yet to reach, and so what it prefetches.
//
// Objects that were made together lie together, so a far one is often the head of a cluster: a record and its
// arrays, say. Fetching all of that with the head saves a miss for each part, but wastes bandwidth where
// objects are lone. A long run is better fetched as it is read. So this follows the size of recent clusters.
#pragma once

#include <algorithm>
#include <array>

#include <gclab/core/base/cache_lines.hpp>

namespace gclab::detail {

class Lookahead {
 public:
  /// For each far object.
  void count_cluster() { ++clusters_; }

  /// For an object that turned out to need nothing.
  void note_repeat(Ref object) { repeats_[word_of(object) % kRepeats] = word_of(object); }
  /// Many workers may be reading a recent repeat, so it must not be fetched for writing.
  bool is_popular(Ref object) const { return repeats_[word_of(object) % kRepeats] == word_of(object); }

  /// For a far object, whose first `needed` bytes the kernel reads. Half a line rounds the rest to the
  /// nearest.
  template <Intent kIntent>
  void fetch_cluster(Ref head, Bytes needed) const {
    prefetch<kIntent>(head.address());
    prefetch<kIntent>(head.address() + needed - kWord);
    prefetch_lines<kIntent>(Span::of(head.address() + kHead + kCacheLine / 2, reach_));
  }

  /// `traced` is all that the worker has copied or marked so far.
  void adapt(Bytes traced) {
    if (traced - traced_ < kSample) return;
    const Bytes cluster = (traced - traced_) / std::max(clusters_, std::size_t{1});
    expects_runs_ = cluster >= kShortestRun;
    reach_ = std::clamp(cluster, kHead, kShortestRun) - kHead;
    traced_ = traced;
    clusters_ = 0;
  }
  /// For what was traced without regard to where it lay.
  void leave_out(Bytes traced) { traced_ += traced; }

  Bytes reach() const { return reach_; }
  bool expects_runs() const { return expects_runs_; }

 private:
  static constexpr Bytes kHead = 64_B;
  static constexpr Bytes kShortestRun = 512_B;
  static constexpr Bytes kSample = 16_KiB;
  static constexpr std::size_t kRepeats = 512;

  static std::uint32_t word_of(Ref object) { return static_cast<std::uint32_t>(object.bits() / kWord.count); }

  bool expects_runs_ = true;
  Bytes reach_;
  Bytes traced_;
  std::size_t clusters_ = 0;
  std::array<std::uint32_t, kRepeats> repeats_{};
};

}  // namespace gclab::detail
