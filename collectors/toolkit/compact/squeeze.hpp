// Copies the live words of a range end to end, from its live bits alone and without looking at objects.
#pragma once

#include <bit>
#include <cstdint>

#include <gclab/collectors/toolkit/tables/live_map.hpp>

namespace gclab::detail {

/// Calls `visit(Span)` for each longest run of live words, or of dead ones. `bits` has 64 to a word.
template <class Visitor>
void for_each_run(const std::uint64_t* bits, Span range, bool live, Visitor&& visit) {
  const std::uint64_t flip = live ? 0 : ~std::uint64_t{0};
  std::uint64_t inside = 0;
  Address start;
  for (Address block = range.start; block < range.end; block += LiveMap::kBlockSize) {
    const std::uint64_t wanted = *bits++ ^ flip;
    for (std::uint64_t edges = wanted ^ (wanted << 1 | inside); edges != 0; edges &= edges - 1) {
      const Address edge = block + kWord * std::countr_zero(edges);
      if (inside != 0) visit(Span{start, edge});
      start = edge;
      inside ^= 1;
    }
  }
  if (inside != 0) visit(Span{start, range.end});
}

/// May write up to kSqueezeOverrun past the live words, so `to` must be a private buffer.
using Squeeze = void (*)(const std::uint64_t* bits, Span from, Address to);
inline constexpr Bytes kSqueezeOverrun = 64_B;

/// `extended`: the processor has what Instructions tests for, and may use it.
Squeeze choose_squeeze(bool extended);

}  // namespace gclab::detail
