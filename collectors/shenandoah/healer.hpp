// Makes slots lead to the copies, a batch at a time: a compare-and-swap waits for all loads before it, so the
// headers are fetched first. One worker's, for a moment in which no pause can come.
#pragma once

#include "parts.hpp"

namespace gclab::shenandoah {

template <class Codec, bool kHoldersAreOld>
class Healer {
 public:
  using Slot = typename Codec::Slot;

  Healer(const Codec& codec, const Parts& parts)
      : codec_{codec}, map_{parts.regions.map()}, old_slots_{parts.old_slots} {}
  Healer(const Healer&) = delete;
  Healer& operator=(const Healer&) = delete;
  ~Healer() { heal_batch(); }

  void offer(Slot& slot) {
    const Slot value = load_slot(slot);
    if (value == 0) return;
    const Ref target = codec_.decode_non_null(value);
    const Traits traits = map_.traits(target.address());
    if ((traits & kCondemned) != 0) {
      __builtin_prefetch(target.address().as<void>());
      batch_[count_++] = {&slot, value};
      if (count_ == batch_.size()) heal_batch();
    } else if (kHoldersAreOld && (traits & kAnyYoung) != 0) {
      old_slots_.dirty(Address::of(&slot));
    }
  }

  /// Returns its size.
  Bytes offer_slots_of(Ref object) {
    const Header header = header_of(object);
    for (Slot& slot : slots_of<Codec>(object, header)) offer(slot);
    return header.size();
  }

 private:
  struct Found {
    Slot* slot;
    Slot value;
  };

  [[gnu::noinline]] void heal_batch() {
    for (auto [slot, value] : std::span{batch_}.first(std::exchange(count_, 0))) {
      const Ref target = codec_.decode_non_null(value);
      const Ref place = settled_place(target, published_header(target));
      GCLAB_ASSERT(place, "a live slot leads to an object that was not evacuated");
      // Release, paired with load_slot(). It fails if a mutator has healed the slot, or stored into it.
      if (place != target)
        std::atomic_ref{*slot}.compare_exchange_strong(value, codec_.encode(place), std::memory_order_release);
      if (kHoldersAreOld && map_.has_any(place, kAnyYoung)) old_slots_.dirty(Address::of(slot));
    }
  }

  const Codec codec_;
  const RegionMap map_;
  const OldSlots& old_slots_;
  std::size_t count_ = 0;
  std::array<Found, 64> batch_;
};

}  // namespace gclab::shenandoah
