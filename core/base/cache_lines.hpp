// Fetching memory into the cache ahead of its use.
#pragma once

#include <gclab/core/base/units.hpp>

namespace gclab {

inline constexpr Bytes kCacheLine = 64_B;

/// A line that another core has is fetched twice if it is read first and then written, and an atomic
/// read-modify-write waits for the second time. On x86-64 the two differ only in code built for PREFETCHW.
enum class Intent : std::uint8_t { kRead, kWrite };

/// Any address will do: a prefetch never faults.
template <Intent kIntent = Intent::kRead>
void prefetch(Address at) {
  __builtin_prefetch(at.as<void>(), kIntent == Intent::kWrite ? 1 : 0);
  asm volatile("");  // GCC would take a function that only prefetches to have no effect, and drop its calls.
}

template <Intent kIntent = Intent::kRead>
void prefetch_lines(Span range) {
  for (Bytes offset; offset < range.size(); offset += kCacheLine) prefetch<kIntent>(range.start + offset);
}

}  // namespace gclab
