// All that the kit asks of a Registry, other than to make a Heap.
#pragma once

#include <cstdint>
#include <string>

#include <gclab/core/heap.hpp>

namespace gclab::bench::conformance {

/// The registry's name for the collector that the options select. Throws ConfigError if they are refused.
std::string selected_collector(const Registry& registry, const HeapOptions& options);

/// False if the collector of that name declares that it never frees memory.
bool reclaims(const Registry& registry, const std::string& name);

/// A copy with one more executor, which wraps the one that the options select. It makes them select that.
Registry with_delayed_workers(const Registry& registry, HeapOptions& options, std::uint64_t seed);

}  // namespace gclab::bench::conformance
