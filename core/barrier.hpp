// The write barrier, as data: a collector returns one and each mutator inlines it.
#pragma once

#include <atomic>
#include <cstdint>

#include <gclab/core/units.hpp>

namespace gclab {

/// A precleaned card is dirty to a young collection, but concurrent marking has seen its stores.
enum class Card : std::uint8_t { kClean, kDirty, kPrecleaned };

inline constexpr Bytes kCardSize = 512_B;

/// Dirties a slot's card when the slot lies below `holders_end` and its new value at or above
/// `targets_start`. With the old generation below the young one, that is old-to-young stores alone;
/// concurrent marking lowers `targets_start` to hear of old-to-old ones too.
struct Barrier {
  Address holders_end;
  Address targets_start;
  Address card_base;  ///< Where the card of address 0 would be.

  static constexpr Barrier none() { return {}; }

  bool remembers(Address slot, Ref value) const {
    return slot < holders_end && value.address() >= targets_start;
  }
  Card* card_of(Address slot) const { return (card_base + Bytes{slot.bits / kCardSize.count}).as<Card>(); }

  void after_store(Address slot, Ref value) const {
    // Release, paired with precleaning: if the mark overtook the store, that could take the card, read the
    // old value and never come back.
    if (remembers(slot, value))
      std::atomic_ref{*card_of(slot)}.store(Card::kDirty, std::memory_order_release);
  }
};

}  // namespace gclab
