// Cuts spaces whose objects are all roots, such as a shared archive, into tasks of equal size.
//
// Invariant: each slot lies in one stripe, so workers may update theirs, and a long array is shared too.
#pragma once

#include <vector>

#include <gclab/collectors/toolkit/tables/card_walk.hpp>
#include <gclab/core/base/cache_lines.hpp>

namespace gclab {

/// The slots within `window` of the objects that lie end to end from `first`.
struct ObjectStripe {
  static constexpr Bytes kSize = 64_KiB;

  /// `window` starts on a card of the space that starts at `bottom`.
  static ObjectStripe in(Address bottom, Span window, const ObjectStarts& starts) {
    return {window.start == bottom ? bottom : starts.object_before(window.start).address(), window};
  }

  /// Calls `visit(std::span<Slot>)` for each object.
  template <class Codec, class Visitor>
  void for_each_holder(Visitor visit) const {
    for_each_object({first, window.end}, [&](Ref object, Header header) {
      prefetch(object.address() + 1_KiB);
      visit(slots_within<Codec>(window, object, header));
    });
  }

  Address first;
  Span window;
};

class ObjectStripes {
 public:
  /// Each of `spaces` runs from a bottom to a top. Without `starts`, each is one stripe.
  ObjectStripes(std::vector<Span> spaces, const ObjectStarts* starts)
      : spaces_{std::move(spaces)}, starts_{starts} {
    for (const Span space : spaces_) count_ += count_in(space);
  }

  std::size_t count() const { return count_; }
  /// Any worker.
  ObjectStripe operator[](std::size_t index) const {
    const Span* space = spaces_.data();
    while (index >= count_in(*space)) index -= count_in(*space++);
    if (starts_ == nullptr) return {space->start, *space};
    const Address start = space->start + ObjectStripe::kSize * index;
    return ObjectStripe::in(space->start, {start, std::min(start + ObjectStripe::kSize, space->end)},
                            *starts_);
  }

 private:
  std::size_t count_in(Span space) const {
    const std::size_t stripes = align_up(space.size(), ObjectStripe::kSize) / ObjectStripe::kSize;
    return starts_ != nullptr ? stripes : std::min<std::size_t>(stripes, 1);
  }

  std::vector<Span> spaces_;
  const ObjectStarts* starts_;
  std::size_t count_ = 0;
};

}  // namespace gclab
