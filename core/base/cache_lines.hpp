// Fetching a range into the cache ahead of its use.
#pragma once

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

inline constexpr Bytes kCacheLine = 64_B;

/// Any range will do: a prefetch never faults.
inline void prefetch_lines(Span range) {
  for (Bytes offset; offset < range.size(); offset += kCacheLine)
    __builtin_prefetch((range.start + offset).as<void>());
}

}  // namespace gclab::detail
