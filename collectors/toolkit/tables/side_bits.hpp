// A side table of entries narrower than a byte or as wide as one: `kBits` bits for each `kGrain` bytes of the
// heap, zero at first. A view, which any thread may use. SideTable is for wider entries.
//
// Changes release and reads acquire, so an entry can publish what was done before it was set.
#pragma once

#include <algorithm>
#include <bit>

#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab {

template <unsigned kBits, std::size_t kGrain>
class SideBits {
  static_assert(kBits <= 8 && std::has_single_bit(kBits) && std::has_single_bit(kGrain));

 public:
  static constexpr unsigned kMax = (1U << kBits) - 1;

  explicit SideBits(HeapMemory& memory) : bytes_{memory.add_side_table<std::uint8_t, kPerByte.count>()} {}

  unsigned get(Address at) const { return byte(at).load(std::memory_order_acquire) >> shift(at) & kMax; }
  void set(Address at, unsigned value) const {
    while (!replace(at, get(at), value)) continue;
  }
  /// False if the entry held something else.
  bool replace(Address at, unsigned expected, unsigned desired) const {
    std::uint8_t seen = byte(at).load(std::memory_order_acquire);
    while ((seen >> shift(at) & kMax) == expected) {
      const auto changed = static_cast<std::uint8_t>(seen ^ (expected ^ desired) << shift(at));
      if (byte(at).compare_exchange_weak(seen, changed, std::memory_order_acq_rel)) return true;
    }
    return false;
  }

  /// With the others in its byte, which takes no read-modify-write. For threads that together clear all.
  void clear_with_neighbours(Address at) const { byte(at).store(0, std::memory_order_release); }
  void prefetch(Address at) const { gclab::prefetch<Intent::kWrite>(Address::of(&bytes_[at])); }

  // For whole grains that no other thread is using.

  void fill(Span range, unsigned value) const {
    for (; !range.empty() && shift(range.start) != 0; range.start += Bytes{kGrain}) set(range.start, value);
    for (; !range.empty() && shift(range.end) != 0; set(range.end, value))
      range.end = range.end - Bytes{kGrain};
    std::fill(&bytes_[range.start], &bytes_[range.end], static_cast<std::uint8_t>(0xff / kMax * value));
  }
  /// The first grain whose entry is not `value`, or the range's end.
  Address skip(Span range, unsigned value) const {
    while (range.start < range.end && get(range.start) == value) {
      const bool skips_byte = shift(range.start) == 0 && byte(range.start).load() == 0xff / kMax * value;
      range.start += skips_byte ? kPerByte : Bytes{kGrain};
    }
    return std::min(range.start, range.end);
  }

  /// For a barrier: passes the addresses in the range whose entry is not `unless`.
  Filter filter(Span range, unsigned unless) const {
    return {range,
            bytes_.base(),
            std::countr_zero(kGrain),
            std::countr_zero(kBits),
            kMax,
            static_cast<std::uint8_t>(unless)};
  }

 private:
  static constexpr Bytes kPerByte{kGrain * 8 / kBits};

  static unsigned shift(Address at) { return at.bits / kGrain * kBits % 8; }
  std::atomic_ref<std::uint8_t> byte(Address at) const { return std::atomic_ref{bytes_[at]}; }

  SideTable<std::uint8_t, kPerByte.count> bytes_;
};

}  // namespace gclab
