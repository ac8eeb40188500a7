// Walks the objects on some cards of a space, reading only headers. That is safe while the mutators run.
#pragma once

#include <algorithm>

#include <gclab/collectors/toolkit/tables/object_starts.hpp>
#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/object/codec.hpp>

namespace gclab {

class CardWalk {
 public:
  CardWalk(Span objects, const ObjectStarts& starts)
      : starts_{starts}, next_{objects.start}, end_{objects.end} {}

  /// From the line before, where the object that reaches into the card usually starts.
  static void prefetch(Address card) { prefetch_lines({card - kCacheLine, card + kCardSize}); }

  /// Calls `visit(Ref, Header)` for each object that touches the card. Cards must come in ascending order.
  template <class Visitor>
  void visit(Address card, Visitor visit) {
    if (card >= end_) return;
    if (next_ + kCardSize < card) next_ = std::max(next_, starts_.object_before(card).address());
    for (const Address card_end = std::min(card + kCardSize, end_);;) {
      // Allocation may be turning this filler into an object of the same size.
      const Header header = published_header(Ref::at(next_));
      const Address end = next_ + header.size();
      if (end > card) visit(Ref::at(next_), header);
      if (end >= card_end) return;
      next_ = end;
    }
  }

 private:
  ObjectStarts starts_;
  Address next_;
  Address end_;
};

/// Those of the object's slots that lie in the range.
template <class Codec>
std::span<typename Codec::Slot> slots_within(Span range, Ref object, Header header) {
  using Slot = typename Codec::Slot;
  const std::span<Slot> slots = slots_of<Codec>(object, header);
  Slot* const first = std::max(slots.data(), range.start.as<Slot>());
  return {first, std::max(first, std::min(slots.data() + slots.size(), range.end.as<Slot>()))};
}

}  // namespace gclab
