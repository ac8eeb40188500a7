// Empties the blocks that a trace has condemned, some in each of the pauses that follow its sweep.
//
// Invariant: from the end of the trace, each slot of a counted object that leads into another block, which
// is condemned, is remembered. The marker found that slot, or a pause counted or copied it.
#pragma once

#include "reclaimer.hpp"

namespace gclab::lxr {

/// For pauses, when no object is young.
class Evacuator {
 public:
  Evacuator(Parts& parts, Reclaimer& reclaimer) : parts_{parts}, reclaimer_{reclaimer} {}

  /// When a trace starts. The sparsest come first.
  void expect(std::vector<Address> condemned) { waiting_ = std::move(condemned); }
  bool has_work() const { return !waiting_.empty(); }
  /// Evacuates the next blocks, until they have held `enough` live bytes, and frees them.
  void run(CollectionScope& collection, Claimant claimant, Bytes enough = Bytes{SIZE_MAX});

 private:
  std::vector<Address> take_blocks(Bytes enough);
  void move_out(CollectionScope& collection, Claimant claimant, std::span<const Address> blocks);

  Parts& parts_;
  Reclaimer& reclaimer_;
  std::vector<Address> waiting_;
  Counter& evacuated_ = parts_.context.metrics.counter("evacuated", "bytes");
};

}  // namespace gclab::lxr
