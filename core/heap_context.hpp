// What a collector is built from. It outlives the collector.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <gclab/core/catalogue.hpp>
#include <gclab/core/flags/flag_set.hpp>
#include <gclab/core/heap_memory.hpp>
#include <gclab/core/obtained.hpp>
#include <gclab/core/sizes.hpp>
#include <gclab/core/warnings.hpp>

namespace gclab {

class Placement;
class Registry;
struct HeapOptions;

struct HeapContext {
  /// Parses the flags, sizes the heap and reserves it. Throws ConfigError.
  HeapContext(const Registry& registry, const HeapOptions& options);

  FlagSet flags;
  HeapSizes sizes;
  Catalogue catalogue;
  Warnings warnings;
  HeapMemory memory;
  bool pin_workers;  ///< The embedder would like them pinned, if they fit.
  bool record_timelines;
  std::shared_ptr<Placement> placement;  ///< See numa/placement.hpp.
  /// Each fills in its part of Heap::obtained(), on any thread. Add them while the collector is built.
  std::vector<std::function<void(Obtained&)>> reporters;
};

}  // namespace gclab
