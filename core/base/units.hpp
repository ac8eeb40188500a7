// Sizes, addresses and references as types of their own, so that they do not mix by accident.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>

#include <gclab/core/base/api.hpp>

namespace gclab {

struct GCLAB_API Bytes {
  std::size_t count = 0;

  friend constexpr auto operator<=>(Bytes, Bytes) = default;
  friend constexpr Bytes operator+(Bytes a, Bytes b) { return {a.count + b.count}; }
  friend constexpr Bytes operator-(Bytes a, Bytes b) { return {a.count - b.count}; }
  friend constexpr Bytes operator*(Bytes a, std::size_t n) { return {a.count * n}; }
  friend constexpr Bytes operator/(Bytes a, std::size_t n) { return {a.count / n}; }
  friend constexpr std::size_t operator/(Bytes a, Bytes b) { return a.count / b.count; }
  constexpr Bytes& operator+=(Bytes other) { return *this = *this + other; }
  constexpr Bytes& operator-=(Bytes other) { return *this = *this - other; }
};

inline namespace literals {
constexpr Bytes operator""_B(unsigned long long n) { return {n}; }
constexpr Bytes operator""_KiB(unsigned long long n) { return {n << 10}; }
constexpr Bytes operator""_MiB(unsigned long long n) { return {n << 20}; }
constexpr Bytes operator""_GiB(unsigned long long n) { return {n << 30}; }
}  // namespace literals

/// The size of a header, and the least grain of an object's address and size.
inline constexpr Bytes kWord = 8_B;

constexpr Bytes align_down(Bytes size, Bytes grain) { return grain * (size / grain); }
constexpr Bytes align_up(Bytes size, Bytes grain) { return align_down(size + grain - 1_B, grain); }

constexpr double real(Bytes size) { return static_cast<double>(size.count); }
/// Rounded down, and far enough from wrapping that a few may be added.
constexpr Bytes whole_bytes(double count) { return {static_cast<std::size_t>(std::min(count, 0x1p60))}; }

struct Address {
  std::uintptr_t bits = 0;

  static Address of(const void* pointer) { return {reinterpret_cast<std::uintptr_t>(pointer)}; }
  template <class T = std::byte>
  T* as() const {
    return reinterpret_cast<T*>(bits);
  }

  constexpr explicit operator bool() const { return bits != 0; }
  friend constexpr auto operator<=>(Address, Address) = default;
  friend constexpr Address operator+(Address a, Bytes n) { return {a.bits + n.count}; }
  friend constexpr Address operator-(Address a, Bytes n) { return {a.bits - n.count}; }
  friend constexpr Bytes operator-(Address end, Address start) { return {end.bits - start.bits}; }
  constexpr Address& operator+=(Bytes n) { return *this = *this + n; }
};

constexpr Address align_down(Address at, Bytes grain) { return {align_down(Bytes{at.bits}, grain).count}; }
constexpr Address align_up(Address at, Bytes grain) { return {align_up(Bytes{at.bits}, grain).count}; }

/// The addresses from `start` up to, but not including, `end`.
struct Span {
  Address start;
  Address end;

  static constexpr Span of(Address start, Bytes size) { return {start, start + size}; }
  constexpr Bytes size() const { return end - start; }
  constexpr bool empty() const { return start == end; }
  /// One comparison: an address below `start` wraps round to a huge offset.
  constexpr bool contains(Address at) const { return (at - start).count < size().count; }
  friend constexpr bool operator==(Span, Span) = default;
};

/// The whole grains that the range touches.
constexpr Span enclosing(Span range, Bytes grain) {
  return {align_down(range.start, grain), align_up(range.end, grain)};
}
/// The whole grains inside the range, which may be none.
constexpr Span enclosed(Span range, Bytes grain) {
  const Span inside{align_up(range.start, grain), align_down(range.end, grain)};
  return inside.start < inside.end ? inside : Span{};
}

/// An object, null or an immediate. An object's is stale after the next safepoint: keep it in a Local to
/// cross one.
class Ref {
 public:
  constexpr Ref() = default;
  static constexpr Ref at(Address header) { return Ref{header}; }
  /// Any word that has one of the heap's GCImmediateBits set.
  static constexpr Ref immediate(std::uintptr_t bits) { return Ref{{bits}}; }
  constexpr Address address() const { return header_; }
  constexpr std::uintptr_t bits() const { return header_.bits; }
  constexpr explicit operator bool() const { return header_.bits != 0; }
  friend constexpr bool operator==(Ref, Ref) = default;

 private:
  constexpr explicit Ref(Address header) : header_{header} {}
  Address header_;
};

}  // namespace gclab
