// Eden and the two survivor spaces, at the top of the heap. The survivors keep to the end of the reservation,
// so that eden changes size, or its start, without disturbing them.
//
//   | eden ->          (uncommitted)          | survivor | survivor |
//
// Invariant: the to-space is empty outside a young collection, unless one failed and the full collection
// after it left objects there. No young collection runs until it is empty again.
#pragma once

#include <array>

#include <gclab/core/base/api.hpp>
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
  Bytes committed() const { return eden_.capacity() + survivors_[0].capacity() + survivors_[1].capacity(); }
  Bytes used() const { return eden_.used() + survivors_[from_].used(); }
  void describe(HeapUsage& usage) const;

  void swap_survivors() { from_ = 1 - from_; }

  /// Makes eden `size` less two survivors. The from-space's objects stay where they are, so a space may fall
  /// short until the next call; so may eden, if it has objects. False, with nothing changed, if the to-space
  /// is not empty or the system refuses memory.
  bool resize(Bytes size, Bytes survivor) { return reshape(reserved_.start, size, survivor); }

 private:
  friend class Boundary;

  using Survivors = std::array<Span, 2>;  ///< The lower one first.

  /// resize(), with another start for the reservation. Eden's objects, if it has any, must lie below that:
  /// their memory stays committed, and is the caller's.
  bool reshape(Address bottom, Bytes size, Bytes survivor);
  /// The highest start that leaves room for three spaces.
  Address highest_bottom() const;
  Survivors place_survivors(Address floor, Bytes size) const;

  HeapMemory& memory_;
  Bytes grain_;
  Span reserved_;
  unsigned from_ = 0;
  Eden eden_;
  alignas(64) std::array<Space, 2> survivors_;
};

}  // namespace gclab
