// From flags to a collector, its thread counts and the heap's geometry, by HotSpot's rules.
//
// Invariant: the result depends on the dialect, the given flags, the registered collectors and the Machine
// alone. Nothing is reserved.
#pragma once

#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab {

struct Machine {
  unsigned cpus;
  Bytes memory;
};

/// The CPUs that the calling thread may use, and the physical memory, both within the cgroup's limits.
GCLAB_API Machine this_machine();
/// The same, but without the cgroup's quota and memory limit under -XX:-UseContainerSupport.
GCLAB_API Machine this_machine(const FlagSet& flags);

/// Adds the groups that every sizing reads, and the flags that are accepted without effect.
void add_sizing_flags(FlagSet& flags);

/// Leaves the final values in SizingFlags, marked as derived where a rule chose them. Throws ConfigError,
/// whose first line is HotSpot's message where HotSpot has one.
GCLAB_API HeapSizes size_heap(const Registry& registry, FlagSet& flags, const Machine& machine);

}  // namespace gclab
