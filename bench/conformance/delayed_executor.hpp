// An executor that takes every liberty the interface allows: its workers come late, twice or not at all.
#pragma once

#include <cstdint>

#include <gclab/core/plugin/registry.hpp>

namespace gclab::bench::conformance {

/// Adds one to the registry, on the threads of the executor that the options select, and makes them select
/// it. The seed decides who is delayed in which job.
void delay_workers(Registry& registry, HeapOptions& options, std::uint64_t seed);

}  // namespace gclab::bench::conformance
