// Finds the references into a collection set without scanning the old generation.
//
// Only the candidates for mixed collections have a set, and those that will be collected together share one.
// There are 32, as one bit each for every card. So they take under 1% of the heap whatever the program does,
// never coarsen, and need no lock. Young and humongous objects are remembered by the card table alone.
//
// Invariant: an old slot that leads to a remembered zone other than its own lies on a card that is not clean,
// or has the bit of that region's set. A zone that is newly remembered is excepted until the rebuild is over.
#pragma once

#include "regions.hpp"

namespace gclab::g1 {

class RememberedSets {
 public:
  /// A bit for each set.
  using Mask = std::uint32_t;
  static constexpr std::size_t kCount = 32;
  /// An array with more references from old objects is left to marking: each pause would scan their cards.
  static constexpr std::size_t kMostReferences = 256;

  RememberedSets(HeapMemory& memory, const Regions& regions)
      : masks_{memory.add_side_table<Mask, kCardSize.count>()}, format_{memory.format()}, regions_{regions} {}

  static Bytes size_for(Bytes heap) { return Bytes{sizeof(Mask) + sizeof(Card)} * (heap / kCardSize); }
  static Mask mask_of(const Region& candidate) { return Mask{1} << candidate.remembered_set; }
  /// A humongous array of data has none.
  static bool has_slots(const Region& region) {
    return region.role == Role::kOld ||
           (region.role == Role::kHumongous &&
            header_of(Ref::at(region.space.bottom())).kind() != Kind::kDataArray);
  }

  // A card has one thread at a time for these. `part` is of an old region, and starts on a card.

  /// While the mutators run: works out afresh what each card leads to.
  void rebuild(const Region& region, Span part) const { scan(region, part, /*only_dirty=*/false); }
  /// The same for the dirty cards alone.
  void refine(const Region& region, Span part) const { scan(region, part, /*only_dirty=*/true); }

  /// In a pause: dirties the cards that are in any of those sets.
  void merge(Span part, Mask sets) const;
  /// In a pause: for a slot whose card has been cleaned.
  void add(Address slot, Ref target) const;

  /// For the verifier.
  bool holds(Address slot, Ref target) const;

 private:
  void scan(const Region& region, Span part, bool only_dirty) const;
  template <class Codec>
  void scan_card(const Codec& codec, CardWalk& walk, Address card) const;

  SideTable<Mask, kCardSize.count> masks_;  ///< A bit may be stale. That costs a scan, never an object.
  ReferenceFormat format_;
  const Regions& regions_;
};

}  // namespace gclab::g1
