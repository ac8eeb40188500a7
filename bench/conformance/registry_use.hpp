// All that the kit asks of a Registry, other than to make a Heap.
#pragma once

#include <cstdint>
#include <string>

#include <gclab/core/runtime/heap.hpp>

namespace gclab::bench::conformance {

struct Selected {
  std::string name;
  bool reclaims;
};

/// Throws ConfigError if the options are refused.
Selected selected_collector(const Registry& registry, const HeapOptions& options);

/// A copy with one more executor, which wraps the one that the options select. It makes them select that.
Registry with_delayed_workers(const Registry& registry, HeapOptions& options, std::uint64_t seed);

}  // namespace gclab::bench::conformance
