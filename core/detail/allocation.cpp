// Allocation's slow path: more of the TLAB, then a new TLAB, then the shared spaces, then a collection.
#include <cstring>

#include <gclab/core/detail/runtime.hpp>

namespace gclab::detail {
namespace {

void check_placement(Span memory, const HeapContext& heap) {
  const Span reserved = heap.memory.reserved();
  GCLAB_CHECK(reserved.start <= memory.start && memory.start < memory.end && memory.end <= reserved.end,
              "the collector handed out memory beyond the heap");
  GCLAB_CHECK(((memory.start.bits | memory.end.bits) & (heap.sizes.object_alignment.count - 1)) == 0,
              "the collector handed out memory that is not aligned for objects");
}

}  // namespace

Address Runtime::allocate(MutatorState& mutator, Bytes size) {
  if (size <= mutator.tlab.free() || refill_tlab(mutator, size)) {
    mutator.tlab.zero_ahead(size);
    return mutator.tlab.take(size);
  }
  const Span memory = allocate_or_collect(mutator, size);
  if (memory.empty()) return {};
  check_placement(memory, context_);
  GCLAB_CHECK(memory.size() == size, "the collector handed out more or less than the object's size");
  std::memset((memory.start + kWord).as<void>(), 0, (size - kWord).count);
  mutator.allocated += size;
  return memory.start;
}

bool Runtime::refill_tlab(MutatorState& mutator, Bytes size) {
  if (!TlabPolicy::should_refill(mutator, size)) return false;
  const Span buffer = collector_->allocate({.size = size, .tlab_size = mutator.tlab_size});
  if (buffer.empty()) return false;
  check_placement(buffer, context_);
  GCLAB_CHECK(buffer.size() >= size, "the collector handed out a TLAB that is too small for the object");
  mutator.tlab.replace(buffer);
  mutator.allocated += buffer.size();
  return true;
}

Span Runtime::allocate_or_collect(MutatorState& mutator, Bytes size) {
  for (unsigned waits = 0;;) {
    const bool deferred = collection_deferred_;
    if (const Span memory = collector_->allocate({.size = size, .collection_deferred = deferred});
        !memory.empty()) {
      return memory;
    }
    if (deferred) {
      if (mutator.critical_depth > 0 || waits++ > *flags_.gc_locker_retries) return {};
      await_deferred_collection(mutator);
      continue;
    }
    const std::uint64_t collections_seen = collections_;
    World::Lock lock{world_, &mutator.safepoint};
    if (collections_ != collections_seen || collection_deferred_) continue;  // Another mutator asked first.
    // The allocation is made inside the pause, and this mutator is running when it ends. So no other can
    // take the room, and no pause can find the object before it has a header.
    if (const auto memory =
            collect(lock, CollectionKind::kYoung, Cause::kAllocationFailure, {.size = size})) {
      return *memory;
    }
  }
}

}  // namespace gclab::detail
