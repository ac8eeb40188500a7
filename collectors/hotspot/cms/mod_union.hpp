// The cards that marking has yet to rescan: those that are dirty, and those in the mod-union table.
//
// A young collection cleans cards, which would lose the stores that marking has not seen. So it first saves
// the dirty ones here, and adds those that it promotes to (Printezis and Detlefs, ISMM 2000).
//
// Invariant: only a pause adds to the table. An entry that outlives its cycle costs one rescan.
#pragma once

#include <vector>

#include <gclab/plugin.hpp>

namespace gclab::cms {

class ModUnion {
 public:
  /// Ranges are read and written in steps of this.
  static constexpr Bytes kGrain = kCardSize * sizeof(std::uint64_t);

  explicit ModUnion(HeapMemory& memory) : saved_{memory.add_side_table<Card, kCardSize.count>()} {}

  /// Any worker. Relaxed: it is next read after the pause.
  void add(Span range) const {
    for (Address card = align_down(range.start, kCardSize); card < range.end; card += kCardSize)
      std::atomic_ref{saved_[card]}.store(Card::kDirty, std::memory_order_relaxed);
  }

  void save_dirty(const CardTable& cards, Span range) const {
    for (Address at = range.start; at < range.end; at += kGrain) {
      if (const std::uint64_t dirty = dirty_among_eight(cards.card_of(at)); dirty != 0)
        eight(&saved_[at]).store(dirty | dirty_among_eight(&saved_[at]), std::memory_order_relaxed);
    }
  }

  /// Lists the cards to rescan, and takes them off both tables. A racing store dirties its card again.
  void take(const CardTable& cards, Span range, std::vector<Address>& taken) const {
    for (Address group = range.start; group < range.end; group += kGrain) {
      if ((dirty_among_eight(cards.card_of(group)) | dirty_among_eight(&saved_[group])) == 0) continue;
      for (Address at = group; at < group + kGrain; at += kCardSize) {
        const std::atomic_ref card{*cards.card_of(at)};
        const bool dirty = card.load(std::memory_order_relaxed) == Card::kDirty;
        // Acquire, paired with the barrier. Mutators only ever dirty a card, so the exchange undoes nothing.
        if (dirty) card.exchange(Card::kPrecleaned, std::memory_order_acquire);
        if (std::exchange(saved_[at], Card::kClean) == Card::kDirty || dirty) taken.push_back(at);
      }
    }
  }

  void clear(Span range) const { std::fill(&saved_[range.start], &saved_[range.end], Card::kClean); }

 private:
  static std::atomic_ref<std::uint64_t> eight(Card* first) {
    return std::atomic_ref{*reinterpret_cast<std::uint64_t*>(first)};
  }
  /// Relaxed: a card that this misses stays dirty for the remark.
  static std::uint64_t dirty_among_eight(Card* first) {
    static_assert(static_cast<int>(Card::kDirty) == 1 && static_cast<int>(Card::kPrecleaned) % 2 == 0);
    return eight(first).load(std::memory_order_relaxed) & 0x0101'0101'0101'0101;
  }

  SideTable<Card, kCardSize.count> saved_;
};

}  // namespace gclab::cms
