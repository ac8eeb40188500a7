// Finds the slots on dirty cards that refer to condemned objects.
//
// A card is first filtered for words that look like such references, as if it were nothing but slots. Objects
// are parsed only as far as those words, to tell a real slot from data that resembles one.
//
// Invariant: each card has one scanner, which cleans it before any of its slots is updated, so an update may
// dirty it again. The scanned range ends on a card boundary, and nothing is promoted into it meanwhile.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include <gclab/collectors/toolkit/spaces/old_space.hpp>
#include <gclab/collectors/toolkit/tables/card_walk.hpp>
#include <gclab/collectors/toolkit/trace/condemned_range.hpp>
#include <gclab/workers/detail/work_queue.hpp>

namespace gclab::detail {

/// `Condemned` has mask_of(), as CondemnedRange does though it may set more bits, and may have
/// is_due_on_card(Slot*), for what that lets through.
template <class Codec, class Condemned>
class CardScanner {
 public:
  using Slot = typename Codec::Slot;

  CardScanner(const Codec& codec, const CardTable& cards, const ObjectStarts& starts, Span objects,
              const Condemned& condemned, WorkQueue& queue)
      : codec_{codec},
        cards_{cards},
        starts_{starts},
        condemned_{condemned},
        queue_{queue},
        end_{objects.end},
        object_end_{objects.start} {}

  /// Queues the slots so that the lowest comes off first, and counts the dirty cards. `range` is whole cards.
  std::size_t scan(Span range) {
    std::size_t total = 0;
    for (Address start = range.start; start < range.end; start += kBatchSize) {
      const std::size_t count = take_dirty({start, std::min(start + kBatchSize, range.end)});
      Task* const first = queue_.top();
      Task* top = first;
      const auto dirty = [&](std::size_t index) { return start + kCardSize * dirty_[index]; };
      for (std::size_t card = 0; card < std::min(count, kCardsAhead); ++card) CardWalk::prefetch(dirty(card));
      for (std::size_t card = 0; card < count; ++card) {
        if (card + kCardsAhead < count) CardWalk::prefetch(dirty(card + kCardsAhead));
        top = scan_card(dirty(card), top);
      }
      std::reverse(first, top);
      queue_.set_top(top);
      if (top > queue_.limit()) queue_.spill();
      total += count;
    }
    return total;
  }

 private:
  static constexpr std::size_t kCardsPerBatch = 256;
  static constexpr Bytes kBatchSize = kCardSize * kCardsPerBatch;
  static constexpr std::size_t kCardsAhead = 4;
  static constexpr Bytes kMaskSize{CondemnedRange<Codec>::kSlotsPerMask * sizeof(Slot)};
  static_assert(kCardsPerBatch <= 256, "a card's index in dirty_ is one byte");
  static_assert(kBatchSize.count / sizeof(Slot) <= WorkQueue::kHeadroom);

  /// Lists the dirty cards in `dirty_`, and cleans them.
  std::size_t take_dirty(Span range) {
    Card* const cards = cards_.card_of(range.start);
    const std::size_t total = range.size() / kCardSize;
    std::size_t count = 0;
    for (std::size_t group = 0; group < total; group += 8) {
      std::uint64_t eight = 1;
      if (group + 8 <= total) std::memcpy(&eight, cards + group, sizeof eight);
      if (eight == 0) continue;
      for (std::size_t card = group; card < std::min(group + 8, total); ++card) {
        dirty_[count] = static_cast<std::uint8_t>(card);
        count += static_cast<std::size_t>(std::exchange(cards[card], Card::kClean) != Card::kClean);
      }
    }
    return count;
  }

  Task* scan_card(Address card, Task* top) {
    for (Address part = card; part < card + kCardSize; part += kMaskSize) {
      for (std::uint64_t mask = condemned_.mask_of(part.as<Slot>()); mask != 0; mask &= mask - 1) {
        const Address candidate = part + Bytes{sizeof(Slot)} * std::countr_zero(mask);
        if (candidate >= object_end_) {
          if (candidate >= end_) return top;
          advance_to(card, candidate);
        }
        *top = candidate.bits;
        top += static_cast<std::size_t>(slots_.contains(candidate) && is_due(candidate.as<Slot>()));
      }
    }
    return top;
  }

  bool is_due(Slot* slot) const {
    if (codec_.without_immediate(*slot) != *slot) return false;
    if constexpr (requires { condemned_.is_due_on_card(slot); }) return condemned_.is_due_on_card(slot);
    return true;
  }

  void advance_to(Address card, Address candidate) {
    Address next = object_end_;
    // From nearer than that, walking on costs less than the table's cache miss.
    if (next + kCacheLine < card) next = std::max(next, starts_.object_before(card).address());
    Ref object;
    Header header;
    do {
      object = Ref::at(next);
      header = header_of(object);
      next += header.size();
    } while (next <= candidate);
    object_end_ = next;
    slots_ = slot_span<Codec>(object, header);
  }

  Codec codec_;
  const CardTable& cards_;
  const ObjectStarts& starts_;
  Condemned condemned_;
  WorkQueue& queue_;
  Address end_;
  // The object that the walk has reached.
  Address object_end_;
  Span slots_;
  std::array<std::uint8_t, kCardsPerBatch> dirty_;  ///< Counted from the batch's first card.
};

}  // namespace gclab::detail
