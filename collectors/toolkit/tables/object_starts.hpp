// Finds an object from which a walk reaches a given card: one byte per card.
//
// Invariant: for each card below its space's top, the entry either gives the word at which some object
// starts in that card, or says how far back to look because one object covers it. Recording is one
// unconditional store, and the last object recorded wins, which makes the walks short.
#pragma once

#include <atomic>
#include <bit>
#include <cstring>

#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/memory/space.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab {

class ObjectStarts {
 public:
  /// It has a shared archive's writable objects from the start.
  explicit ObjectStarts(HeapMemory& memory)
      : entries_{memory.add_side_table<std::uint8_t, kCardSize.count>()} {
    record_all(memory.shared_writable());
  }

  void record(Address object, Bytes size) const {
    // Relaxed: two workers may record in one card, and either's entry is right.
    const auto word = static_cast<std::uint8_t>(object.bits / kWord.count % kWordsPerCard);
    std::atomic_ref{entries_[object]}.store(word, std::memory_order_relaxed);
    if (size > kCardSize) [[unlikely]]
      record_covered_cards(object, size);
  }

  void record_all(Span objects) const {
    for_each_object(objects, [this](Ref object, Header header) { record(object.address(), header.size()); });
  }

  /// Turns unused memory into recorded filler.
  void fill(Span unused) const {
    gclab::fill(unused);
    record_all(unused);
  }

  /// Fills the space up to a card boundary, so that no card that is scanned gains promoted objects.
  void seal(Space& space) const { fill(space.claim(align_up(space.top(), kCardSize) - space.top())); }

  /// An object that starts below `card`, which must not be its space's first. Logarithmic in the
  /// size of the object that covers it.
  Ref object_before(Address card) const {
    card = card - kCardSize;
    while (entries_[card] >= kWordsPerCard) {
      card = card - kCardSize * (std::size_t{1} << (entries_[card] - kWordsPerCard));
    }
    return Ref::at(card + kWord * entries_[card]);
  }

  void prefetch(Address card) const { gclab::prefetch(Address::of(&entries_[card])); }

 private:
  static constexpr std::size_t kWordsPerCard = kCardSize / kWord;

  /// An entry of kWordsPerCard + n sends a search 2^n cards back.
  [[gnu::noinline]] void record_covered_cards(Address object, Bytes size) const {
    std::uint8_t* const first = &entries_[object];
    const auto cards = static_cast<std::size_t>(&entries_[object + size] - first);
    for (std::size_t back = 1; back < cards; back *= 2) {
      std::memset(first + back, static_cast<int>(kWordsPerCard) + std::countr_zero(back),
                  std::min(back, cards - back));
    }
  }

  SideTable<std::uint8_t, kCardSize.count> entries_;
};

}  // namespace gclab
