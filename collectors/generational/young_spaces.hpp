// Eden and the two survivor spaces, at the top of the heap.
//
// Invariant: the to-space is empty outside a young collection, unless one failed and the full collection
// after it left objects there. No young collection runs until it is empty again.
#pragma once

#include <array>

#include <gclab/core/api.hpp>
#include <gclab/numa/eden.hpp>

namespace gclab {

class GCLAB_API YoungSpaces {
 public:
  explicit YoungSpaces(HeapContext& heap);

  Eden& eden() { return eden_; }
  Space& from() { return survivors_[from_]; }
  Space& to() { return survivors_[1 - from_]; }
  std::array<Space*, 3> in_compaction_order() { return {&eden_.space_to_refill(), &from(), &to()}; }

  Span reserved() const { return reserved_; }
  /// With both survivors.
  Bytes committed() const { return survivors_[1].end() - reserved_.start; }
  Bytes used() const { return eden_.used() + survivors_[from_].used(); }
  void describe(HeapUsage& usage) const;

  void swap_survivors() { from_ = 1 - from_; }

  /// Both survivors must be empty, and eden too unless it grows. Does nothing if the system refuses memory.
  void resize(Bytes size, Bytes survivor);

 private:
  void lay_out_survivors(Bytes size, Bytes survivor);

  HeapMemory& memory_;
  Span reserved_;
  unsigned from_ = 0;
  Eden eden_;
  alignas(64) std::array<Space, 2> survivors_;
};

}  // namespace gclab
