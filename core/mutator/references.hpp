// References that do not keep their target alive, and queues that report its death.
//
// A reference object is an ordinary object to hold, store and drop, but is read only through the functions
// here. A young collection treats an old target as live, and likewise the target of an old reference object.
#pragma once

#include <gclab/core/base/api.hpp>
#include <gclab/core/mutator/mutator.hpp>

namespace gclab {

class ReferenceQueue;

namespace detail {
class WeakTables;
/// What a reference object knows its queue by. `queue` may be null.
std::uint64_t id_of(const ReferenceQueue* queue);
}  // namespace detail

/// Collections put objects here, and the embedder takes them out when it likes: no finalizer or other
/// embedder's code runs in a pause. What waits in a queue is alive.
class GCLAB_API ReferenceQueue {
 public:
  explicit ReferenceQueue(Heap& heap);
  ReferenceQueue(const ReferenceQueue&) = delete;
  ReferenceQueue& operator=(const ReferenceQueue&) = delete;
  ~ReferenceQueue();

  /// The object that has waited longest, or null. Not a safepoint.
  Ref poll(Mutator& mutator);

  /// Once only weak references reach `object`, they are cleared, and it is revived and put here, once.
  void finalize(Mutator& mutator, Operand object);

 private:
  friend std::uint64_t detail::id_of(const ReferenceQueue* queue);

  detail::WeakTables& tables_;
  std::uint64_t id_;
};

// Each of these three allocates. If a queue is given, the reference object goes there when it is cleared.

/// Cleared when its target has gone unused for SoftRefLRUPolicyMSPerMB per free MB, or memory runs out.
GCLAB_API Ref make_soft_reference(Mutator& mutator, Operand target, const ReferenceQueue* queue = nullptr);
/// Cleared when no strong or surviving soft reference reaches its target.
GCLAB_API Ref make_weak_reference(Mutator& mutator, Operand target, const ReferenceQueue* queue = nullptr);
/// Cleared when its target is gone for good, after any finalization. It never gives the target back.
GCLAB_API Ref make_phantom_reference(Mutator& mutator, Operand target, const ReferenceQueue* queue = nullptr);

/// Keeps `value` alive only as long as something else keeps `key` alive; then both are cleared.
GCLAB_API Ref make_ephemeron(Mutator& mutator, Operand key, Operand value,
                             const ReferenceQueue* queue = nullptr);

/// The target, or an ephemeron's key; null if cleared or phantom. Counts as a use of a soft reference.
GCLAB_API Ref referent(Mutator& mutator, Operand reference);
GCLAB_API Ref ephemeron_value(Mutator& mutator, Operand ephemeron);
/// Does not count as a use.
GCLAB_API bool is_cleared(Mutator& mutator, Operand reference);

}  // namespace gclab
