#include <gclab/core/heap.hpp>
#include <gclab/core/heap_context.hpp>

namespace gclab {
namespace {

FlagSet parse_flags(const Registry& registry, const HeapOptions& options) {
  FlagSet flags = registry.flags(options.dialect);
  flags.parse(options.flags);
  return flags;
}

HeapSizes size_for_known_collector(const Registry& registry, FlagSet& flags) {
  HeapSizes sizes = registry.size(flags);
  registry.find(sizes.collector);  // Refuse an unknown one before reserving memory.
  return sizes;
}

}  // namespace

HeapContext::HeapContext(const Registry& registry, const HeapOptions& options)
    : flags{parse_flags(registry, options)},
      sizes{size_for_known_collector(registry, flags)},
      catalogue{registry.catalogue()},
      warnings{sizes.warnings},
      memory{sizes, flags.get<MemoryFlags>(), warnings},
      pin_workers{options.pin_workers},
      record_timelines{options.record_timelines} {
  registry.set_up(*this);
}

}  // namespace gclab
