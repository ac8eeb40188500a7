// Allocation's slow path: more of the TLAB, then a new TLAB, then the shared spaces, then a collection.
#pragma once

#include <gclab/core/runtime/pause_turn.hpp>
#include <gclab/core/runtime/pauses.hpp>

namespace gclab::detail {

class Allocator {
 public:
  explicit Allocator(Runtime& runtime);

  /// The memory is zeroed.
  Served allocate(MutatorState& mutator, const Allocation& request);

 private:
  void collect_if_forced(MutatorState& mutator);
  bool refill_tlab(MutatorState& mutator, Bytes size);
  Served allocate_or_collect(MutatorState& mutator, Allocation request);

  Runtime& runtime_;
  const HeapContext& context_;
  const Bytes largest_tlab_object_ = context_.traits().largest_tlab_object;
  const bool counts_allocations_ =
      context_.forced.is_on(ForcedPath::kScavenge) || context_.forced.is_on(ForcedPath::kFullCollection);
  /// The fast path must not serve an object that is too large for a TLAB, or one that is to be counted.
  const Bytes zeroing_step_ =
      counts_allocations_ ? kWord : std::min(align_down(largest_tlab_object_, 1_KiB), 2_KiB);
  alignas(64) PauseTurn::Word pause_turn_{0};
};

}  // namespace gclab::detail
