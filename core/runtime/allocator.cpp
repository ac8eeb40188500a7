#include <cstring>

#include <gclab/core/runtime/runtime.hpp>

namespace gclab::detail {
namespace {

void check_placement(Span memory, const HeapContext& heap) {
  const Span reserved = heap.memory.collected();
  GCLAB_CHECK(reserved.start <= memory.start && memory.start < memory.end && memory.end <= reserved.end,
              "the collector handed out memory beyond the heap");
  GCLAB_CHECK(((memory.start.bits | memory.end.bits) & (heap.sizes.object_alignment.count - 1)) == 0,
              "the collector handed out memory that is not aligned for objects");
}

}  // namespace

Allocator::Allocator(Runtime& runtime) : runtime_{runtime}, context_{runtime.context} {
  GCLAB_CHECK(largest_tlab_object_ >= 1_KiB, "CollectorTraits::largest_tlab_object is under 1 KiB");
}

Served Allocator::allocate(MutatorState& mutator, const Allocation& request) {
  const Bytes size = request.size;
  if (counts_allocations_) collect_if_forced(mutator);
  if (!request.permanent && size <= largest_tlab_object_ &&
      (size <= mutator.tlab.free() || refill_tlab(mutator, size))) {
    return {mutator.tlab.take(size, zeroing_step_)};
  }
  const Served served = allocate_or_collect(mutator, request);
  if (served.memory.empty()) return served;
  check_placement(served.memory, context_);
  GCLAB_CHECK(served.memory.size() == size, "the collector handed out more or less than the object's size");
  Poisoner::hand_out(served.memory);
  std::memset((served.memory.start + kWord).as<void>(), 0, (size - kWord).count);
  if (!request.permanent) mutator.allocated += size;
  mutator.obtained += size;
  return served;
}

void Allocator::collect_if_forced(MutatorState& mutator) {
  const auto force = [&](ForcedPath path, CollectionKind kind, Cause cause) {
    if (!context_.forced.is_due(path)) return;
    World::Lock lock{runtime_.world, &mutator.safepoint};
    runtime_.pauses.collect(lock, {kind, cause});
  };
  force(ForcedPath::kScavenge, CollectionKind::kYoung, Cause::kScavengeALot);
  force(ForcedPath::kFullCollection, CollectionKind::kFull, Cause::kFullGcALot);
}

bool Allocator::refill_tlab(MutatorState& mutator, Bytes size) {
  if (!TlabPolicy::should_refill(mutator, size)) return false;
  const Span buffer = Mutators::part_of(mutator).allocate(*runtime_.collector,
                                                          {.size = size, .tlab_size = mutator.tlab_size});
  if (buffer.empty()) return false;
  check_placement(buffer, context_);
  GCLAB_CHECK(buffer.size() >= size, "the collector handed out a TLAB that is too small for the object");
  Poisoner::hand_out(buffer);
  mutator.replace_tlab(buffer);
  mutator.allocated += buffer.size();
  return true;
}

Served Allocator::allocate_or_collect(MutatorState& mutator, Allocation request) {
  const bool apart = request.permanent && !context_.memory.apart().empty();
  const CollectionRequest needed{apart ? CollectionKind::kFull : CollectionKind::kYoung,
                                 Cause::kAllocationFailure};
  const bool could_fit =
      request.size <= (apart ? context_.memory.apart() : context_.memory.reserved()).size();
  const auto failure = [&](Shortage shortage) {
    return Served{{}, could_fit ? shortage : apart ? Shortage::kPermanent : Shortage::kHeap};
  };
  GcLocker& gc_locker = runtime_.pauses.gc_locker();
  const auto attempt = [&] {
    Allocation now = request;
    now.collection_deferred = gc_locker.is_deferring();
    return now;
  };
  for (unsigned waits = 0;;) {
    if (const Span memory = Mutators::part_of(mutator).allocate(*runtime_.collector, attempt());
        !memory.empty())
      return {memory};
    const std::uint64_t collections_seen = runtime_.pauses.count();
    context_.forced.delay(RaceWindow::kPauseRequest);
    PauseTurn turn{pause_turn_};
    // One that is in a critical section may be what the pause waits for, and the others then wait for that.
    if (mutator.critical_depth == 0 && !gc_locker.is_deferring() && !turn.try_take()) {
      runtime_.mutators.while_blocked(mutator, [&] { turn.wait(); });
      continue;
    }
    World::Lock lock{runtime_.world, &mutator.safepoint};
    if (runtime_.pauses.count() != collections_seen) continue;  // Another mutator asked first.
    // The allocation is made inside the pause, and this mutator is running when it ends. So no other can
    // take the room, and no pause can find the object before it has a header.
    std::optional<Served> served =
        gc_locker.is_deferring() ? std::nullopt : runtime_.pauses.collect(lock, needed, request);
    if (!served) {
      // Still under the lock, so that no deferral ends uncounted. The mutator's part might stall.
      if (const Span memory = runtime_.collector->allocate(attempt()); !memory.empty()) return {memory};
      if (mutator.critical_depth > 0) return failure(Shortage::kCriticalSection);
      const bool insists = waits++ >= *runtime_.flags.gc_locker_retries;
      turn.give_up();
      gc_locker.await_collection(lock, needed, insists);
      if (insists) served = runtime_.pauses.collect(lock, needed, request);
    }
    if (served) return served->memory.empty() ? failure(served->shortage) : *served;
  }
}

}  // namespace gclab::detail
