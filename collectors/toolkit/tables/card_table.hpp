// Remembers where the old generation may point into the young one: one byte per 512 bytes.
//
// Invariant: outside a pause, every old slot that holds a young reference lies on a card that is not clean.
// Such a card may hold no such slot. That costs a scan, never an object.
#pragma once

#include <algorithm>

#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab {

class CardTable {
 public:
  explicit CardTable(HeapMemory& memory) : cards_{memory.add_side_table<Card, kCardSize.count>()} {}

  /// For a heap whose young generation is everything from `young_start` up.
  Barrier barrier(Address young_start) const { return {young_start, young_start, cards_.base()}; }

  Card* card_of(Address at) const { return &cards_[at]; }

  /// Sets every card that the range touches.
  void set(Span range, Card value) const {
    std::fill(card_of(range.start), card_of(align_up(range.end, kCardSize)), value);
  }

 private:
  SideTable<Card, kCardSize.count> cards_;
};

}  // namespace gclab
