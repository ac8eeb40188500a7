// A collector's barriers, as data: it returns a Barrier, and each mutator inlines that (fast_paths.h).
//
//   a store   1. If `stores` passes it, MutatorPart::before_store().   2. The store.   3. The card mark.
//   a load    1. The load.   2. If `loads` passes the value, MutatorPart::after_load().
//
// A part that is left at its default costs nothing. A filter's range or lines are tested inline, and its
// table behind a direct call: more inline code would keep the compiler from inlining the functions of every
// program.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include <gclab/core/base/units.hpp>

namespace gclab {

class MutatorPart;
struct Barrier;

inline constexpr Span kEverywhere{{0}, {~std::uintptr_t{0}}};

/// Passes the addresses in a range, or those of them that a side table singles out.
struct Filter {
  Span range{};
  Address table{};  ///< Where the entry of address 0 would be. SideBits::filter() fills in this and the rest.
  std::uint8_t log_grain = 0;
  std::uint8_t log_entry_bits = 0;
  std::uint8_t mask = 0;
  std::uint8_t unless = 0;  ///< An address passes unless the masked bits of its entry are these.

  bool passes(Address at) const { return range.contains(at) && table_passes(at); }
  bool table_passes(Address at) const {
    if (!table) return true;
    const std::size_t bit = at.bits >> log_grain << log_entry_bits;
    // Acquire, paired with SideBits: a mutator that skips the slow path sees what the one that took it did.
    const std::atomic_ref entries{*(table + Bytes{bit / 8}).as<std::uint8_t>()};
    return (entries.load(std::memory_order_acquire) >> bit % 8 & mask) != unless;
  }
};

inline constexpr Bytes kLineSize = 256_B;

/// Tells old objects from young ones where they lie mixed, by a side table with a byte for each line.
class LineFilter {
 public:
  LineFilter() = default;
  explicit LineFilter(Address table_base) : base_{table_base} {}

  explicit operator bool() const { return static_cast<bool>(base_); }
  Address base() const { return base_; }
  /// Relaxed: the line of a reachable object changes only in a pause.
  bool is_old(Ref object) const { return entry(object.address()).load(std::memory_order_relaxed) != 0; }

 protected:
  std::uint8_t* byte_of(Address at) const {
    return (base_ + Bytes{at.bits / kLineSize.count}).as<std::uint8_t>();
  }
  std::atomic_ref<std::uint8_t> entry(Address at) const { return std::atomic_ref{*byte_of(at)}; }

 private:
  Address base_;
};

struct StoreFilter {
  Filter holders{};
  bool by_slot = false;  ///< The table of `holders` is read at the slot's address, and not the object's.
  Span values = kEverywhere;
  /// If given, they take the place of both ranges: old holders pass, with any value or `only_young` ones.
  LineFilter lines{};
  bool only_young = false;

  bool passes(Ref object, Address slot, Ref value) const {
    if (lines) return lines.is_old(object) && passes_old(object, slot, value);
    return holders.range.contains(object.address()) && values.contains(value.address()) &&
           table_passes(object, slot);
  }
  bool passes_old(Ref object, Address slot, Ref value) const {
    return (!only_young || (value && !lines.is_old(value))) && table_passes(object, slot);
  }

 private:
  bool table_passes(Ref object, Address slot) const {
    return holders.table_passes(by_slot ? slot : object.address());
  }
};

/// A precleaned card is dirty to a young collection, but a concurrent thread has seen its stores.
enum class Card : std::uint8_t { kClean, kDirty, kPrecleaned };

inline constexpr Bytes kCardSize = 512_B;

/// Narrows the card mark where addresses say nothing, by a side table with a byte for each MiB.
class CardFilter {
 public:
  static constexpr Bytes kSize = 1_MiB;
  /// Stores into it mark cards. References to it do not, unless it is also remembered.
  static constexpr unsigned kWatched = 1;
  static constexpr unsigned kRemembered = 2;
  /// All its cards are clean, so a pause need not read them. Only a pause gives it this trait.
  static constexpr unsigned kClean = 128;

  CardFilter() = default;
  explicit CardFilter(Address table_base) : base_{table_base} {}

  explicit operator bool() const { return static_cast<bool>(base_); }
  Address base() const { return base_; }
  unsigned traits(Address at) const { return entry(at).load(std::memory_order_relaxed); }
  static bool are_same(Address a, Address b) { return (a.bits ^ b.bits) < kSize.count; }

  /// A target without traits passes too: a worker may follow a copy there before it sees that committed.
  bool passes(Address slot, Address target) const {
    return (traits(slot) & kWatched) != 0 && (traits(target) & (kWatched | kRemembered)) != kWatched &&
           !are_same(slot, target);
  }

  /// With each card that is marked. Relaxed: only pauses go by it.
  void note_card(Address slot) const {
    if ((traits(slot) & kClean) != 0) [[unlikely]]
      entry(slot).fetch_and(static_cast<std::uint8_t>(~kClean), std::memory_order_relaxed);
  }

 protected:
  std::atomic_ref<std::uint8_t> entry(Address at) const {
    return std::atomic_ref{*(base_ + Bytes{at.bits / kSize.count}).as<std::uint8_t>()};
  }

 private:
  Address base_;
};

/// Gives each mutator a second part, which hears of all its stores and weak loads.
class StoreLog {
 public:
  virtual ~StoreLog() = default;
  virtual std::unique_ptr<MutatorPart> attach(const Barrier& barrier) = 0;
};

struct Barrier {
  /// A slot's card is dirtied when the slot lies below `holders_end` and its new value at or above
  /// `targets_start`. With the old generation below the young one, that is old-to-young stores alone.
  Address holders_end;
  Address targets_start;
  Address card_base;  ///< Where the card of address 0 would be.
  CardFilter zones{};
  StoreLog* snapshot_log = nullptr;

  StoreFilter stores{};
  Filter loads{};

  static constexpr Barrier none() { return {}; }

  bool remembers(Address slot, Ref value) const {
    return slot < holders_end && value.address() >= targets_start &&
           (!zones || zones.passes(slot, value.address()));
  }
  Card* card_of(Address slot) const { return (card_base + Bytes{slot.bits / kCardSize.count}).as<Card>(); }

  void after_store(Address slot, Ref value) const {
    // Release, here and below, for the reason that gclab_dirty_card() gives.
    if (remembers(slot, value)) mark_card(slot, Card::kDirty, std::memory_order_release);
  }
  /// Of any values.
  void after_stores(Span slots) const {
    for (Address card = align_down(slots.start, kCardSize); card < std::min(slots.end, holders_end);
         card += kCardSize) {
      if (!zones || (zones.traits(card) & CardFilter::kWatched) != 0)
        mark_card(card, Card::kDirty, std::memory_order_release);
    }
  }

  [[gnu::always_inline]] void mark_card(Address slot, Card state, std::memory_order order) const {
    if (zones) zones.note_card(slot);
    std::atomic_ref{*card_of(slot)}.store(state, order);
  }
};

}  // namespace gclab
