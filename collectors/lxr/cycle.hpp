// The trace that finds what counting cannot: cycles, stuck counts, and all that only reference objects hold.
// It marks a snapshot, from the pause that starts it, across any number of others. It needs no barrier of its
// own, since the log that feeds the decrements has every value that was overwritten.
//
// Invariant: when it ends, every reachable object is marked.
#pragma once

#include "reclaimer.hpp"

namespace gclab::lxr {

class Cycle {
 public:
  Cycle(Parts& parts, Reclaimer& reclaimer) : parts_{parts}, reclaimer_{reclaimer} {}

  /// It changes only in pauses.
  bool is_under_way() const { return is_under_way_; }
  bool has_work() const { return is_under_way_ && (marking_.has_work() || parts_.greys.count() != 0); }
  /// True once it has no work.
  bool step(Workers& workers, const Pacer& pacer);
  /// In a pause, for conservative roots, which may be null. The snapshot need not have held them.
  void keep(std::span<const Ref> objects);

  // In a pause, when no object is young.

  void start(const Pause& pause);
  /// Once in each pause: whether so little is left to mark that it may as well end now. What the mutators
  /// have hidden since the last pause may lead to any amount, and so gets a few more concurrent rounds.
  bool is_nearly_done();
  bool has_caught_up() const { return rounds_ > 0; }
  /// Marks the rest, processes references, and leaves the sweep to the Reclaimer.
  void finish(CollectionScope& collection);

 private:
  Parts& parts_;
  Reclaimer& reclaimer_;
  Marking marking_{{.live = parts_.heap.marks(),
                    .format = parts_.context.memory.format(),
                    .range = parts_.context.memory.reserved(),
                    .lines = parts_.heap.lines(),
                    .remember = [this](Worker& worker, Address slot, Ref target) {
                      parts_.remembered.add(worker, slot, target);
                    }}};
  bool is_under_way_ = false;
  bool is_idle_ = false;  ///< The concurrent workers have run out of work since the last pause.
  unsigned rounds_ = 0;   ///< How many pauses have found them so.
  Counter& traces_ = parts_.context.metrics.counter("traces");
};

}  // namespace gclab::lxr
