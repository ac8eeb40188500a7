// What an evacuation condemns, as its inner loops ask: one range of addresses, or the zones that say so.
//
//   bool holds(Ref)                  whether the evacuation decides on it
//   bool is_due(Slot value, Slot*)   whether a copy's slot is a task
//   mask_of(Slot*)                   as in CondemnedRange; it may set more bits
//   bool is_due_on_card(Slot*)       whether a slot that the mask has let through is a task
//   bool is_old(Ref), is_pinned(Ref), is_unscanned(Ref)
//   bool note_kept(Ref), is_kept(Ref)
#pragma once

#include <gclab/collectors/toolkit/evacuate/evacuate_regions.hpp>
#include <gclab/collectors/toolkit/trace/condemned_range.hpp>

namespace gclab::detail {

template <class Codec>
class InRange : public CondemnedRange<Codec> {
 public:
  using Slot = typename Codec::Slot;

  InRange(const Codec& codec, Span range) : CondemnedRange<Codec>{codec, range}, range_{range} {}

  bool holds(Ref object) const { return range_.contains(object.address()); }
  bool is_due(Slot value, const Slot* /*slot*/) const { return this->contains(value); }
  static bool is_due_on_card(const Slot* /*slot*/) { return true; }
  static bool is_old(Ref /*object*/) { return false; }
  static bool is_pinned(Ref /*object*/) { return false; }
  static bool is_unscanned(Ref /*object*/) { return false; }
  static bool note_kept(Ref /*object*/) { return true; }
  static bool is_kept(Ref /*object*/) { return false; }

 private:
  Span range_;
};

template <class Codec>
class InZones {
 public:
  using Slot = typename Codec::Slot;

  /// `young` encloses the young zones that are condemned, and `old` the old ones that are remembered.
  InZones(const Codec& codec, const RegionEvacuation& evacuation, Span young, Span old)
      : codec_{codec},
        barrier_{evacuation.barrier},
        young_{codec, young},
        old_{codec, old},
        has_old_{!old.empty()},
        remember_{evacuation.remember} {}

  bool holds(Ref object) const { return Zones{barrier_}.is(object.address(), Zones::kCondemned); }

  bool is_due(Slot value, Slot* slot) const {
    if (value == 0) return false;
    const Ref target = codec_.decode_non_null(value);
    const Zones::Traits traits = Zones{barrier_}.traits(target.address());
    if ((traits & Zones::kCondemned) != 0) return true;
    if ((traits & Zones::kRemembered) != 0) [[unlikely]]
      barrier_.after_store(Address::of(slot), target);
    return false;
  }

  std::uint64_t mask_of(const Slot* values) const {
    return young_.mask_of(values) | (has_old_ ? remembered_among(values) : 0);
  }

  bool is_due_on_card(Slot* slot) const {
    const Ref target = codec_.decode_non_null(*slot);
    const bool is_condemned = holds(target);
    if (Zones{barrier_}.is(target.address(), Zones::kOld | Zones::kRemembered) &&
        (!is_condemned || is_pinned(target)))
      remember_(Address::of(slot), target);
    return is_condemned;
  }

  bool is_old(Ref object) const { return Zones{barrier_}.is(object.address(), Zones::kOld); }
  bool is_pinned(Ref object) const { return Zones{barrier_}.is(object.address(), Zones::kPinned); }
  bool is_unscanned(Ref object) const { return Zones{barrier_}.is(object.address(), Zones::kUnscanned); }
  /// True for the first in its zone.
  bool note_kept(Ref object) const { return Zones{barrier_}.try_add(object.address(), Zones::kKept); }
  /// Of a pinned object. Its header says nothing, since the scanners of its cards read that meanwhile.
  bool is_kept(Ref object) const { return Zones{barrier_}.is(object.address(), Zones::kKept); }

 private:
  std::uint64_t remembered_among(const Slot* values) const {
    std::uint64_t mask = 0;
    for (std::uint64_t rest = old_.mask_of(values); rest != 0; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      const Address target = codec_.decode_non_null(values[index]).address();
      mask |= std::uint64_t{Zones{barrier_}.is(target, Zones::kRemembered)} << index;
    }
    return mask;
  }

  Codec codec_;
  Barrier barrier_;
  CondemnedRange<Codec> young_;
  CondemnedRange<Codec> old_;
  bool has_old_;
  FunctionRef<void(Address, Ref)> remember_;
};

}  // namespace gclab::detail
