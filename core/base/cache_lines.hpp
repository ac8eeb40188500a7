// Fetching a range into the cache ahead of its use.
#pragma once

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

inline constexpr Bytes kCacheLine = 64_B;

/// A line that another core has is fetched twice if it is read first and then written, and an atomic
/// read-modify-write waits for the second time. On x86-64 the two differ only in code built for PREFETCHW.
enum class Intent : std::uint8_t { kRead, kWrite };

/// Any address will do: a prefetch never faults. GCC drops a call to a function that only prefetches, so such
/// functions must be inlined.
template <Intent kIntent>
[[gnu::always_inline]] inline void prefetch(Address at) {
  __builtin_prefetch(at.as<void>(), kIntent == Intent::kWrite ? 1 : 0);
}

template <Intent kIntent = Intent::kRead>
[[gnu::always_inline]] inline void prefetch_lines(Span range) {
  for (Bytes offset; offset < range.size(); offset += kCacheLine) prefetch<kIntent>(range.start + offset);
}

}  // namespace gclab::detail
