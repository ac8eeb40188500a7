// How large eden may grow, which old regions the next pause takes, and when a cycle is due. It changes only
// in pauses, so mutators read it freely.
#pragma once

#include "candidates.hpp"
#include "pause_predictor.hpp"

namespace gclab::g1 {

struct CollectionSet {
  std::vector<Region*> young;
  std::vector<Region*> old;
  CollectionSetSize size;
  double predicted_seconds = 0;
};

class Policy {
 public:
  Policy(const HeapContext& heap, const Regions& regions, Candidates& candidates);

  std::size_t eden_target() const { return eden_target_; }
  bool allows_more_eden(const Regions::Census& census) const;
  std::size_t survivor_limit() const { return survivor_limit_; }
  unsigned tenuring_threshold() const { return threshold_; }
  /// Whether the old generation, with so many regions more, calls for a cycle.
  bool is_over_threshold(std::size_t more = 0) const;
  /// Whether the next pause would still find room for its copies, with so many free regions fewer.
  bool can_spare(std::size_t regions) const;
  bool next_is_mixed() const { return next_is_mixed_ && !candidates_.waiting().empty(); }

  /// Takes its old regions from the candidates.
  CollectionSet choose();
  void learn(const CollectionSet& set, const Evacuated& evacuated, Pause& pause);
  /// At the end of each pause that has emptied eden. `mixed`: the candidates' remembered sets are complete.
  void plan(bool mixed);

 private:
  /// The smallest and the largest young generation, in regions.
  std::pair<std::size_t, std::size_t> young_bounds(std::size_t committed) const;

  const G1Flags& flags_;
  const SizingFlags& sizing_;
  const GenerationFlags& generation_flags_;
  const Regions& regions_;
  Candidates& candidates_;
  double goal_seconds_;
  unsigned max_threshold_;
  PausePredictor predictor_;

  std::size_t eden_target_ = 0;
  std::size_t kept_free_ = 0;  ///< Eden ends early if humongous objects leave no more than this.
  Bytes old_due_;              ///< The least that the next pause copies from old regions.
  std::size_t survivor_limit_ = 0;
  unsigned threshold_ = max_threshold_;
  bool next_is_mixed_ = false;
};

}  // namespace gclab::g1
