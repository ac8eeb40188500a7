// Finds the slots of the old objects, and those of them that may lead to young ones. A bit for each slot
// takes the place of walking objects, so dead ones need no filler, and a card is read without a header.
//
// Invariant: a recorded slot that holds a young reference lies on a dirty card, except while one worker scans
// it. Every store dirties its card, so a region can become old without the mutators' hearing of it.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::shenandoah {

class OldSlots {
 public:
  explicit OldSlots(HeapMemory& memory)
      : format_{memory.format()},
        heap_{memory.reserved()},
        cards_{memory},
        bits_{memory.add_side_table<std::uint64_t, kPerWord.count>()} {}

  Barrier card_marking() const {
    Barrier barrier = cards_.barrier(heap_.end);
    barrier.targets_start = heap_.start;
    return barrier;
  }
  /// Relaxed: only the collector's own scans rely on it.
  void dirty(Address slot) const { card(slot).store(Card::kDirty, std::memory_order_relaxed); }

  // One worker for each region.

  /// Returns the object's size.
  Bytes record(Ref object) const {
    const Header header = header_of(object);
    const Span slots =
        Span::of(payload_of(object), format_.slot_size() * header.references(format_.slot_size()));
    const std::uint64_t pattern = format_.slot_size() == kGrain ? ~std::uint64_t{0} : 0x5555'5555'5555'5555;
    change(slots, [pattern](std::uint64_t& word, std::uint64_t mask) { word |= mask & pattern; });
    return header.size();
  }
  void forget(Span range) const {
    change(range, [](std::uint64_t& word, std::uint64_t mask) { word &= ~mask; });
  }
  void dirty_all(Span range) const {
    for (Address at = align_down(range.start, kCardSize); at < range.end; at += kCardSize) dirty(at);
  }

  /// Cleans the dirty cards of a little of a region, and calls `visit(Slot&)` for each slot on those, or on
  /// all. The caller must dirty again what has to be. Returns how far it came.
  template <class Slot, class Visit>
  Address scan_some(Span rest, bool all, Visit& visit) const {
    std::array<Address, 128> found;
    const Span range{rest.start, std::min(rest.start + kCardSize * found.size(), rest.end)};
    std::size_t count = 0;
    for (Address eight = range.start; eight < range.end; eight += kCardSize * 8) {
      const std::atomic_ref cards{*reinterpret_cast<std::uint64_t*>(cards_.card_of(eight))};
      if (!all && cards.load(std::memory_order_relaxed) == 0) continue;
      for (Address at = eight; at < eight + kCardSize * 8; at += kCardSize) {
        if (!all && card(at).load(std::memory_order_relaxed) == Card::kClean) continue;
        prefetch(Address::of(&bits_[at]));
        found[count++] = at;
      }
    }
    // All at first, since each would wait for the loads before it.
    for (const Address at : std::span{found}.first(count)) take(at);
    for (std::size_t index = 0; index < count; ++index) {
      if (index + kCardsAhead < count) CardWalk::prefetch(found[index + kCardsAhead]);
      for (Address at = found[index]; at < found[index] + kCardSize; at += kPerWord) {
        for (std::uint64_t slots = bits_[at]; slots != 0; slots &= slots - 1)
          visit(*(at + kGrain * std::countr_zero(slots)).template as<Slot>());
      }
    }
    return range.end;
  }

  /// For the verifier.
  bool accounts_for(Address slot, bool holds_young) const {
    return (bits_[slot] >> bit_of(slot) & 1) != 0 && (!holds_young || *cards_.card_of(slot) == Card::kDirty);
  }

 private:
  static constexpr Bytes kGrain = 4_B;
  static constexpr Bytes kPerWord = kGrain * 64;
  static constexpr std::size_t kCardsAhead = 3;

  static unsigned bit_of(Address at) { return at.bits / kGrain.count % 64; }
  std::atomic_ref<Card> card(Address at) const { return std::atomic_ref{*cards_.card_of(at)}; }
  /// Acquire, paired with the barrier. Clean first, scan second: a racing store dirties the card again.
  void take(Address at) const {
    if (card(at).load(std::memory_order_relaxed) != Card::kClean)
      card(at).exchange(Card::kClean, std::memory_order_acquire);
  }

  template <class Change>
  void change(Span range, Change apply) const {
    for (Address at = range.start; at < range.end; at = align_down(at, kPerWord) + kPerWord) {
      const std::size_t count = std::min<std::size_t>((range.end - at) / kGrain, 64 - bit_of(at));
      apply(bits_[at], ~std::uint64_t{0} >> (64 - count) << bit_of(at));
    }
  }

  const ReferenceFormat format_;
  const Span heap_;
  const CardTable cards_;
  const SideTable<std::uint64_t, kPerWord.count> bits_;
};

}  // namespace gclab::shenandoah
