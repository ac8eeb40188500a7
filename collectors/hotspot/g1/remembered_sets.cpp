#include "remembered_sets.hpp"

namespace gclab::g1 {
namespace {

constexpr std::size_t kCardsAhead = 4;

}  // namespace

void RememberedSets::scan(const Region& region, Span part, bool only_dirty) const {
  CardWalk walk{region.space.used_span(), regions_.starts()};
  format_.visit([&](const auto& codec) {
    for (Address card = part.start; card < part.end; card += kCardSize) {
      const std::atomic_ref state{*regions_.cards().card_of(card)};
      // Relaxed: a card that this misses stays dirty for the pause.
      if (state.load(std::memory_order_relaxed) == Card::kDirty) {
        // Acquire, paired with the barrier: a store that the scan does not see dirties the card again.
        state.exchange(Card::kClean, std::memory_order_acquire);
        regions_.forced().delay(RaceWindow::kCardTaking);
      } else if (only_dirty) {
        continue;
      }
      CardWalk::prefetch(only_dirty ? card : card + kCardSize * kCardsAhead);
      scan_card(codec, walk, card);
    }
  });
}

template <class Codec>
void RememberedSets::scan_card(const Codec& codec, CardWalk& walk, Address card) const {
  const Zones zones = regions_.zones();
  Mask mask = 0;
  bool needs_card = false;
  walk.visit(card, [&](Ref object, Header header) {
    for (auto& slot : slots_within<Codec>(Span::of(card, kCardSize), object, header)) {
      // A new humongous object's region is found set up, as the object is.
      const Address target = codec.decode(load_slot(slot)).address();
      if (!target || Zones::are_same(card, target)) continue;
      const Zones::Traits traits = zones.traits(target);
      if ((traits & Zones::kRemembered) == 0) continue;
      if ((traits & (Zones::kOld | Zones::kPinned)) == Zones::kOld) {
        mask |= mask_of(regions_.at(target));
      } else {
        needs_card = true;
      }
    }
  });
  if (masks_[card] != mask) masks_[card] = mask;  // Most stay zero, and their pages untouched.
  // Relaxed: only pauses read it. If it fails, the card is not clean anyway.
  if (Card clean = Card::kClean; needs_card) {
    zones.note_card(card);
    std::atomic_ref{*regions_.cards().card_of(card)}.compare_exchange_strong(clean, Card::kPrecleaned,
                                                                             std::memory_order_relaxed);
  }
}

void RememberedSets::merge(Span part, Mask sets) const {
  Mask* const masks = &masks_[part.start];
  Card* const cards = regions_.cards().card_of(part.start);
  for (std::size_t card = 0, count = part.size() / kCardSize; card < count; ++card)
    cards[card] = (masks[card] & sets) != 0 ? Card::kDirty : cards[card];
}

void RememberedSets::add(Address slot, Ref target) const {
  Region& region = regions_.at(target.address());
  if (region.role == Role::kOld) {
    masks_[slot] |= mask_of(region);
  } else {
    // Relaxed: it is next read after the pause.
    std::atomic_ref{*regions_.cards().card_of(slot)}.store(Card::kPrecleaned, std::memory_order_relaxed);
    regions_.zones().note_card(slot);
    if (region.references.load(std::memory_order_relaxed) <= kMostReferences) {
      note_shared_write(&region.references, "a humongous object's count of references");
      region.references.fetch_add(1, std::memory_order_relaxed);
    }
  }
}

bool RememberedSets::holds(Address slot, Ref target) const {
  const Region& region = regions_.at(target.address());
  return (*regions_.cards().card_of(slot) != Card::kClean && !regions_.zones().is(slot, Zones::kClean)) ||
         (region.role == Role::kOld && (masks_[slot] & mask_of(region)) != 0);
}

}  // namespace gclab::g1
