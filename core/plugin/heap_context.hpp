// What a collector is built from. It outlives the collector.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <gclab/core/base/warnings.hpp>
#include <gclab/core/events/metrics.hpp>
#include <gclab/core/memory/heap_memory.hpp>
#include <gclab/core/memory/memory_report.hpp>
#include <gclab/core/os/heap_clock.hpp>
#include <gclab/core/plugin/heap_options.hpp>
#include <gclab/core/plugin/registry.hpp>

namespace gclab {

class Placement;
struct CollectorTraits;

namespace detail {

/// What the library's own parts pass each other through a HeapContext.
struct Wiring {
  std::shared_ptr<SharedArchive> archive;
  bool pin_workers;
  bool record_timelines;
  /// Whether a sink wants histograms before and after full collections.
  bool histogram_before = false;
  bool histogram_after = false;
  /// Each fills in its part of Heap::obtained(), on any thread. Added while the collector is built.
  std::vector<std::function<void(MemoryReport&)>> reporters;
};

}  // namespace detail

struct GCLAB_API HeapContext {
  /// Parses the flags, sizes the heap and reserves it. Throws ConfigError.
  HeapContext(Registry parts, const HeapOptions& options);

  /// Of the collector that the flags chose.
  const CollectorTraits& traits() const;
  /// Unless that one `is_able`, throws a ConfigError that says what it `cannot`, and which others can.
  void require(bool (*is_able)(const CollectorTraits&), std::string_view cannot) const;

  Registry registry;
  FlagSet flags;
  HeapSizes sizes;
  Warnings warnings;
  Metrics metrics;
  detail::HeapClock clock;
  ForcedPaths forced;
  detail::Wiring wiring;  ///< Before the memory, which the archive places.
  HeapMemory memory;
  std::shared_ptr<Placement> placement;  ///< See numa/placement.hpp.
};

}  // namespace gclab
