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
    Ref target;
  };
  using Batch = std::span<const Found>;

  /// Calls `walk(offer)`, which calls `offer(Slot&)` and returns how far it came. No pause may come meanwhile.
  template <class Walk>
  [[gnu::flatten]] Address run(Walk walk, FunctionRef<void(Batch)> use) const {
    std::array<Found, 128> batch;
    Found* top = batch.data();
    const Address end = walk([&, sieve = *this](Slot& slot) {
      // Relaxed: a target that matters here is older than the last handshake, or than the taking of the card.
      const Slot value = std::atomic_ref{slot}.load(std::memory_order_relaxed);
      const Ref target = sieve.codec.decode_non_null(value);
      const std::uintptr_t if_set = -std::uintptr_t{value != 0};
      const Address looked_up{(target.address().bits & if_set) | (Address::of(&slot).bits & ~if_set)};
      *top = {&slot, target};
      top += (sieve.map.traits(looked_up) & sieve.wanted & if_set) != 0;
      if (top == batch.data() + batch.size()) [[unlikely]] {
        use(batch);
        top = batch.data();
      }
    });
    use({batch.data(), top});
    return end;
  }

  Codec codec;
  RegionMap map;
  Traits wanted;
};

}  // namespace gclab::shenandoah
