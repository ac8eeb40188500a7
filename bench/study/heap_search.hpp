// The arithmetic of minimum heaps: double until a heap passes, and then bisect to within a grain or 1%.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include <gclab/bench/study/setup.hpp>
#include <gclab/core/base/function_ref.hpp>

namespace gclab::bench::study {

/// Null if no heap up to `limit` passes. It starts just above the input's `live_data`, if that is known.
inline std::optional<Bytes> search_minimum(Bytes limit, FunctionRef<bool(Bytes)> passes,
                                           Bytes live_data = 0_B) {
  Bytes fails;
  Bytes suffices = 8_MiB;
  if (live_data != 0_B)
    suffices = std::min(align_up(live_data + live_data / 4, kHeapGrain), align_down(limit, kHeapGrain));
  while (!passes(suffices)) {
    if (suffices >= align_down(limit, kHeapGrain)) return std::nullopt;
    fails = suffices;
    suffices = std::min(suffices * 2, align_down(limit, kHeapGrain));
  }
  while (suffices - fails > std::max(kHeapGrain, suffices / 100)) {
    const Bytes middle = align_down((fails + suffices) / 2, kHeapGrain);
    (passes(middle) ? suffices : fails) = middle;
  }
  return suffices;
}

inline Bytes multiple_of(Bytes minimum, double multiple) {
  const auto exact = static_cast<std::size_t>(std::llround(static_cast<double>(minimum.count) * multiple));
  return align_up(Bytes{exact}, kHeapGrain);
}

}  // namespace gclab::bench::study
