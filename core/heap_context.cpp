#include <gclab/core/collector.hpp>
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
  registry.find<Collector>(sizes.built_as);  // Refuse an unknown one before reserving memory.
  return sizes;
}

}  // namespace

HeapContext::HeapContext(Registry parts, const HeapOptions& options)
    : registry{std::move(parts)},
      flags{parse_flags(registry, options)},
      sizes{size_for_known_collector(registry, flags)},
      warnings{sizes.warnings},
      memory{sizes, flags.get<MemoryFlags>(), warnings},
      wiring{options.pin_workers, options.record_timelines} {
  registry.rules_.set_up(*this);
}

}  // namespace gclab
