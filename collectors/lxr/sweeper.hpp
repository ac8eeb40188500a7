// Frees the lines and the large objects that have no counts, while the mutators allocate.
#pragma once

#include "parts.hpp"

namespace gclab::lxr {

class Sweeper {
 public:
  explicit Sweeper(Parts& parts) : parts_{parts} {}

  /// For the worker that took the object's last count.
  void note_death(Ref object) {
    if (parts_.heap.is_large(object)) return dead_large_.add({object});
    if (has_dead_.get(object.address()) == 0) has_dead_.set(object.address(), 1);
  }
  /// The next sweep covers the whole heap: it also takes the counts from all that is unmarked, and clears the
  /// marks.
  void follow_trace() { follows_trace_ = true; }
  bool follows_trace() const { return follows_trace_; }

  /// After the last decrement. True once the sweep is complete.
  bool step(Workers& workers, FunctionRef<bool()> must_yield);

 private:
  void list();
  void sweep_block(Address block);
  void sweep_large(Ref object);
  LineMask live_lines(Address block, LineMask old) const;
  Bytes drop_unmarked(Address block);

  Parts& parts_;
  const Counts& counts_ = parts_.counts;
  const LiveMap& marks_ = parts_.heap.marks();
  SideBits<8, kBlockSize.count> has_dead_{parts_.context.memory};
  Packets<Ref> dead_large_;
  bool follows_trace_ = false;
  std::vector<Address> listed_;  ///< Blocks and large objects, of the sweep under way.
  std::atomic<std::size_t> claimed_{0};
  Counter& freed_ = parts_.context.metrics.counter("freed_by_traces", "objects");
};

}  // namespace gclab::lxr
