// For a heap of regions that may be smaller than Zones: a byte of traits for each 64 KiB, which mean what the
// collector likes. A view.
//
// All accesses are relaxed. Set a region's traits before an object in it is published, or before a pause or a
// handshake.
#pragma once

#include <bit>

#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/plugin/barrier.hpp>

namespace gclab {

class RegionMap {
 public:
  using Traits = unsigned;
  static constexpr Bytes kGrain = 64_KiB;

  RegionMap() = default;
  explicit RegionMap(HeapMemory& memory)
      : base_{memory.add_side_table<std::uint8_t, kGrain.count>().base()} {}

  explicit operator bool() const { return static_cast<bool>(base_); }
  Traits traits(Address at) const { return entry(at).load(std::memory_order_relaxed); }
  bool has_any(Ref object, Traits wanted) const { return (traits(object.address()) & wanted) != 0; }

  /// Whole grains.
  void set(Span range, Traits all) const {
    for (Address at = range.start; at < range.end; at += kGrain)
      entry(at).store(static_cast<std::uint8_t>(all), std::memory_order_relaxed);
  }

  /// For a barrier: passes the addresses in the range that have any of those.
  Filter filter(Span range, Traits wanted) const {
    return {range, base_, std::countr_zero(kGrain.count), 3, static_cast<std::uint8_t>(wanted), 0};
  }

 private:
  std::atomic_ref<std::uint8_t> entry(Address at) const {
    return std::atomic_ref{*(base_ + Bytes{at.bits / kGrain.count}).as<std::uint8_t>()};
  }

  Address base_;
};

}  // namespace gclab
