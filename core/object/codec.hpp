// How a reference is kept in a heap slot: in 32 bits or in 64. Roots and Refs are always 64.
//
// Kernels are templates on Narrow, Wide or Tagged and choose once per phase, through ReferenceFormat::visit.
// To a collector an immediate is null, and stays as it is.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include <gclab/core/object/header.hpp>

namespace gclab {

/// Invariant: `base` is a multiple of 2^(32 + shift) and no object lies at it. So encoding is a shift
/// and a truncation in every mode, with no subtraction and no test for null.
struct Narrow {
  using Slot = std::uint32_t;
  std::uintptr_t base = 0;
  unsigned shift = 0;

  Slot encode(Ref object) const { return static_cast<Slot>(object.address().bits >> shift); }
  Ref decode_non_null(Slot slot) const { return Ref::at({base + (std::uintptr_t{slot} << shift)}); }
  Ref decode(Slot slot) const { return slot == 0 ? Ref{} : decode_non_null(slot); }
  static Slot without_immediate(Slot slot) { return slot; }
};

struct Wide {
  using Slot = std::uintptr_t;

  static Slot encode(Ref object) { return object.address().bits; }
  static Ref decode_non_null(Slot slot) { return Ref::at({slot}); }
  static Ref decode(Slot slot) { return Ref::at({slot}); }
  static Slot without_immediate(Slot slot) { return slot; }
};

/// Wide slots, among which those that have any of `immediate_bits` set are no references.
struct Tagged : Wide {
  std::uintptr_t immediate_bits = 0;

  Ref decode(Slot slot) const { return decode_non_null(without_immediate(slot)); }
  /// Null in place of one. Whoever tests a slot without decode() asks this first.
  Slot without_immediate(Slot slot) const { return (slot & immediate_bits) != 0 ? 0 : slot; }
};

template <class Codec>
typename Codec::Slot* first_slot(Ref object) {
  return payload_of(object).as<typename Codec::Slot>();
}

template <class Codec>
std::span<typename Codec::Slot> slots_of(Ref object, Header header) {
  return {first_slot<Codec>(object), header.references(Bytes{sizeof(typename Codec::Slot)})};
}

template <class Codec>
Span slot_span(Ref object, Header header) {
  return Span::of(payload_of(object), Bytes{slots_of<Codec>(object, header).size_bytes()});
}

/// Acquire, paired with store_slot(): whoever finds an object also finds it initialised.
template <class Slot>
Slot load_slot(Slot& slot) {
  return std::atomic_ref{slot}.load(std::memory_order_acquire);
}

/// Release, paired with load_slot(). Returns the slot's address.
template <class Codec>
Address store_slot(const Codec& codec, Ref object, std::size_t index, Ref value) {
  auto* const slot = first_slot<Codec>(object) + index;
  std::atomic_ref{*slot}.store(codec.encode(value), std::memory_order_release);
  return Address::of(slot);
}

enum class ReferenceMode : std::uint8_t { kUnscaled, kZeroBased, kHeapBased, kWide };

class ReferenceFormat {
 public:
  constexpr ReferenceFormat() = default;
  constexpr ReferenceFormat(Wide /*wide*/, Bytes object_alignment) : object_alignment_{object_alignment} {}
  constexpr ReferenceFormat(Tagged tagged, Bytes object_alignment)
      : tagged_{tagged}, object_alignment_{object_alignment} {}
  constexpr ReferenceFormat(Narrow narrow, Bytes object_alignment)
      : narrow_{narrow}, object_alignment_{object_alignment}, is_narrow_{true} {}

  constexpr ReferenceMode mode() const {
    if (!is_narrow_) return ReferenceMode::kWide;
    if (narrow_.base != 0) return ReferenceMode::kHeapBased;
    return narrow_.shift == 0 ? ReferenceMode::kUnscaled : ReferenceMode::kZeroBased;
  }
  constexpr Bytes slot_size() const { return is_narrow_ ? 4_B : 8_B; }
  /// The grain of every object's address and size, and so of every buffer's.
  constexpr Bytes object_alignment() const { return object_alignment_; }
  constexpr const Narrow& narrow() const { return narrow_; }
  /// It serves for any wide slots.
  constexpr const Tagged& tagged() const { return tagged_; }
  constexpr bool is_immediate(Ref value) const { return (value.bits() & tagged_.immediate_bits) != 0; }
  constexpr bool is_object(Ref value) const { return value && !is_immediate(value); }
  constexpr Ref without_immediate(Ref value) const { return is_immediate(value) ? Ref{} : value; }

  template <class Visitor>
  decltype(auto) visit(Visitor&& visitor) const {
    if (is_narrow_) [[likely]]
      return visitor(narrow_);
    return tagged_.immediate_bits == 0 ? visitor(Wide{}) : visitor(tagged_);
  }

  Address slot_of(Ref object, std::size_t index) const { return payload_of(object) + slot_size() * index; }

  // These run no barrier.

  /// As a mutator sees it, and so perhaps an immediate.
  Ref read_any(Ref object, std::size_t index) const {
    return is_narrow_ ? narrow_.decode(load_slot(first_slot<Narrow>(object)[index]))
                      : Wide::decode(load_slot(first_slot<Wide>(object)[index]));
  }
  Ref read(Ref object, std::size_t index) const { return without_immediate(read_any(object, index)); }
  Ref read(Address slot) const { return read(Ref::at(slot - kWord), 0); }

  /// Release, paired with load_slot(). False if the slot held something else.
  bool replace(Address slot, Ref expected, Ref desired) const {
    return visit([&]<class Codec>(const Codec& codec) {
      auto bits = codec.encode(expected);
      return std::atomic_ref{*slot.as<typename Codec::Slot>()}.compare_exchange_strong(
          bits, codec.encode(desired), std::memory_order_acq_rel, std::memory_order_acquire);
    });
  }

  /// Returns the slot's address.
  Address write(Ref object, std::size_t index, Ref value) const {
    return visit([&](const auto& codec) { return store_slot(codec, object, index, value); });
  }

 private:
  Narrow narrow_;
  Tagged tagged_;
  Bytes object_alignment_ = kWord;
  bool is_narrow_ = false;
};

}  // namespace gclab
