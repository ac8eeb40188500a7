// The write barrier, as data: a collector returns one and each mutator inlines it.
#pragma once

#include <atomic>
#include <cstdint>

#include <gclab/core/snapshot_log.hpp>
#include <gclab/core/zones.hpp>

namespace gclab {

/// A precleaned card is dirty to a young collection, but a concurrent thread has seen its stores.
enum class Card : std::uint8_t { kClean, kDirty, kPrecleaned };

inline constexpr Bytes kCardSize = 512_B;

/// Dirties a slot's card when the slot lies below `holders_end` and its new value at or above
/// `targets_start`. With the old generation below the young one, that is old-to-young stores alone;
/// concurrent marking lowers `targets_start` to hear of old-to-old ones too.
struct Barrier {
  Address holders_end;
  Address targets_start;
  Address card_base;  ///< Where the card of address 0 would be.
  /// If given, only from an old zone to another that is remembered, or is not old.
  Zones zones{};
  /// If given, it gets each overwritten reference to a zone that is in the snapshot.
  SnapshotLog* snapshot_log = nullptr;

  static constexpr Barrier none() { return {}; }

  bool remembers(Address slot, Ref value) const {
    const Address target = value.address();
    if (slot >= holders_end || target < targets_start) return false;
    if (!zones) return true;
    // A zone without traits counts too: a worker may follow a copy into one before it sees that committed.
    return zones.is(slot, Zones::kOld) &&
           (zones.traits(target) & (Zones::kOld | Zones::kRemembered)) != Zones::kOld &&
           !Zones::are_same(slot, target);
  }
  bool logs(Ref value) const {
    return snapshot_log != nullptr && value && zones.is(value.address(), Zones::kInSnapshot);
  }
  Card* card_of(Address slot) const { return (card_base + Bytes{slot.bits / kCardSize.count}).as<Card>(); }

  void after_store(Address slot, Ref value) const {
    // Release, paired with precleaning: if the mark overtook the store, that could take the card, read the
    // old value and never come back. The card is not read first, so no fence is needed.
    if (remembers(slot, value))
      std::atomic_ref{*card_of(slot)}.store(Card::kDirty, std::memory_order_release);
  }
};

}  // namespace gclab
