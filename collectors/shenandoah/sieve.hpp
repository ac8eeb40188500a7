// Picks out the slots that lead into some kinds of region, and hands them on in batches. Which ones do is
// hard to predict, so no branch depends on it, and a batch lets its cache misses overlap.
#pragma once

#include "regions.hpp"

namespace gclab::shenandoah {

template <class Codec>
struct Sieve {
  using Slot = typename Codec::Slot;
  struct Found {
    Slot* slot;
    Slot value;  ///< It may be null.
  };
  using Batch = std::span<const Found>;

  /// Calls `walk(offer)`, which calls `offer(Slot&)` and returns how far it came. No pause may come
  /// meanwhile.
  template <class Walk>
  [[gnu::flatten]] Address run(Walk walk, FunctionRef<void(Batch)> use) const {
    std::array<Found, 128> batch;
    Found* top = batch.data();
    // Null is looked up as the first region, which is seldom young.
    const Address end = walk([&, sieve = *this, least = codec.encode(Ref::at(heap_start))](Slot& slot) {
      // Relaxed: a target that matters here is older than the last handshake, or than the taking of the card.
      const Slot value = sieve.codec.without_immediate(std::atomic_ref{slot}.load(std::memory_order_relaxed));
      *top = {&slot, value};
      top += sieve.map.has_any(sieve.codec.decode_non_null(std::max(value, least)), sieve.wanted);
      if (top == batch.data() + batch.size()) [[unlikely]] {
        use(batch);
        top = batch.data();
      }
    });
    use({batch.data(), top});
    return end;
  }

  Codec codec;
  Address heap_start;
  RegionMap map;
  Traits wanted;
};

}  // namespace gclab::shenandoah
