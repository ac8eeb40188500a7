// Does what a pause leaves: all the increments, then the decrements with all that follows from them, and then
// the sweep. Concurrent workers do it in steps, and the next pause finishes whatever is left.
//
// A dead object is out of every mutator's reach, so its slots hold exactly what was counted. Its memory stays
// until the sweep, when no decrement needs it any more.
//
// During a trace, each decrement is an edge that the marker may have missed. So its object becomes grey or,
// if it dies, is marked at once: the marker then leaves it alone, and its own decrements stand in for a scan.
#pragma once

#include "sweeper.hpp"

namespace gclab::lxr {

class Reclaimer {
 public:
  explicit Reclaimer(Parts& parts) : parts_{parts} {}

  /// In a pause that has left work. `feeds_trace`: one is under way, whose snapshot may hold these objects.
  void begin(bool feeds_trace);
  Sweeper& sweeper() { return sweeper_; }
  const Sweeper& sweeper() const { return sweeper_; }

  bool has_work() const { return has_work_; }
  /// True once there is none.
  bool step(Workers& workers, FunctionRef<bool()> must_yield);

  // In a pause.

  void finish();
  /// All but the sweep.
  void finish_counting();

 private:
  template <class Codec, bool kTracing>
  class Decrementer;

  bool count(Workers& workers, FunctionRef<bool()> must_yield);
  void increment(bool alone, FunctionRef<bool()> must_yield);

  Parts& parts_;
  Sweeper sweeper_{parts_};
  Packets<Span> dead_slots_;  ///< Of long arrays, a slice to a packet.
  bool has_work_ = false;
  bool feeds_trace_ = false;
  Counter& increments_ = parts_.context.metrics.counter("increments");
  Counter& decrements_ = parts_.context.metrics.counter("decrements");
  Counter& stuck_ = parts_.context.metrics.counter("stuck", "objects");
  Counter& freed_ = parts_.context.metrics.counter("freed_by_counts", "objects");
};

}  // namespace gclab::lxr
