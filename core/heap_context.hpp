// What a collector is built from. It outlives the collector.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <gclab/core/heap_memory.hpp>
#include <gclab/core/obtained.hpp>
#include <gclab/core/registry.hpp>
#include <gclab/core/warnings.hpp>

namespace gclab {

class Placement;
struct HeapOptions;

namespace detail {

/// What the library's own parts pass each other through a HeapContext.
struct Wiring {
  std::shared_ptr<SharedArchive> archive;
  bool pin_workers;
  bool record_timelines;
  /// Each fills in its part of Heap::obtained(), on any thread. Added while the collector is built.
  std::vector<std::function<void(Obtained&)>> reporters;
};

}  // namespace detail

struct HeapContext {
  /// Parses the flags, sizes the heap and reserves it. Throws ConfigError.
  HeapContext(Registry parts, const HeapOptions& options);

  Registry registry;
  FlagSet flags;
  HeapSizes sizes;
  Warnings warnings;
  ForcedPaths forced;
  detail::Wiring wiring;  ///< Before the memory, which the archive places.
  HeapMemory memory;
  std::shared_ptr<Placement> placement;  ///< See numa/placement.hpp.
};

}  // namespace gclab
