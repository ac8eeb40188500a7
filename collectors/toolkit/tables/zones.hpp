// For a heap of regions: what each MiB is to the barrier and the kernels. One byte, so that they can ask
// about every reference. A region is one zone or several.
//
// All accesses are relaxed. Set a zone's traits before an object in it is published, or in a pause.
#pragma once

#include <atomic>
#include <cstdint>

#include <gclab/core/plugin/barrier.hpp>

namespace gclab {

class Zones : public CardFilter {
 public:
  using Traits = unsigned;
  /// The barrier watches the stores into its objects, and those that are evacuated stay old.
  static constexpr Traits kOld = kWatched;
  // kRemembered: the barrier dirties a card for each reference to it from another zone that is old.
  /// Concurrent marking decides which of its objects live.
  static constexpr Traits kInSnapshot = 4;
  /// The evacuation under way decides that.
  static constexpr Traits kCondemned = 8;
  /// One object starts in it, which an evacuation does not move. Its cards stand in for its slots.
  static constexpr Traits kPinned = 16;
  /// The evacuation reached an object in it and left that in place: pinned, or for want of room.
  static constexpr Traits kKept = 32;
  /// Its pinned array of references has clean cards, and is scanned whole if the evacuation reaches it.
  static constexpr Traits kUnscanned = 64;
  // kClean: it has no card to scan. Whoever marks one takes this away.

  Zones() = default;
  /// Of `memory.add_side_table<std::uint8_t, Zones::kSize.count>()`.
  explicit Zones(Address table_base) : CardFilter{table_base} {}
  explicit Zones(const Barrier& barrier) : CardFilter{barrier.zones} {}

  /// All of them.
  bool is(Address at, Traits wanted) const { return (traits(at) & wanted) == wanted; }

  /// Of each zone that starts in the range. One thread at a time.
  void change(Span range, Traits added, Traits removed = 0) const {
    for (Address at = range.start; at < range.end; at += kSize)
      entry(at).store(static_cast<std::uint8_t>((traits(at) & ~removed) | added), std::memory_order_relaxed);
  }
  void set(Span range, Traits all) const { change(range, all, ~Traits{0}); }
  /// Calls `visit(Address)` for each zone of the range whose traits, as far as `asked` goes, are `wanted`. In
  /// a pause.
  void for_each(Span range, Traits asked, Traits wanted, auto visit) const {
    for (Address at = align_down(range.start, kSize); !range.empty() && at < range.end; at += kSize) {
      if ((traits(at) & asked) == wanted) [[unlikely]]
        visit(at);
    }
  }

  /// True for the one caller that gives the zone that trait.
  bool try_add(Address at, Traits trait) const {
    return !is(at, trait) &&
           (entry(at).fetch_or(static_cast<std::uint8_t>(trait), std::memory_order_relaxed) & trait) == 0;
  }
};

}  // namespace gclab
