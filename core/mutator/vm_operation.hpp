// Work that a runtime wants done between collections, usually with the world stopped.
// Mutator::execute waits for it; Heap::submit does not. Operations and collections run one at a time.
#pragma once

#include <gclab/core/mutator/object_access.hpp>

namespace gclab {

class VmOperation {
 public:
  virtual ~VmOperation() = default;

  /// Whether the mutators stop for run(). If not, they go on, but still nothing moves.
  virtual bool at_safepoint() const { return true; }

  /// First, on the thread that asks. False cancels the other two steps.
  virtual bool prologue() { return true; }
  /// On the VM thread under -XX:+UseVMThread, else on the thread that asks. It may use objects and roots,
  /// but must reach no safepoint, so it cannot allocate.
  virtual void run(const ObjectAccess& objects) = 0;
  /// Last, on the thread that asks, after the world has resumed.
  virtual void epilogue() {}
};

}  // namespace gclab
