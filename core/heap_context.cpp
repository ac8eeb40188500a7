#include <gclab/core/collector.hpp>
#include <gclab/core/detail/sharing/shared_archive.hpp>
#include <gclab/core/flags/forced_flags.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/heap.hpp>
#include <gclab/core/heap_context.hpp>

namespace gclab {
namespace {

FlagSet parse_flags(const Registry& registry, const HeapOptions& options) {
  FlagSet flags = registry.flags(options.dialect);
  flags.parse(options.flags);
  return flags;
}

/// Refuses an unknown collector, before any memory is reserved.
const CollectorTraits& traits_of(const Registry& registry, const HeapSizes& sizes) {
  return registry.find<Collector>(sizes.built_as).traits;
}

}  // namespace

HeapContext::HeapContext(Registry parts, const HeapOptions& options)
    : registry{std::move(parts)},
      flags{parse_flags(registry, options)},
      sizes{registry.size(flags)},
      warnings{sizes.warnings},
      forced{flags.get<ForcedFlags>()},
      wiring{
          std::make_shared<detail::SharedArchive>(
              flags.get<SharingFlags>(), sizes, traits_of(registry, sizes).maps_archives, options, warnings),
          options.pin_workers, options.record_timelines},
      memory{sizes, flags.get<MemoryFlags>(), warnings,
             wiring.archive->lower_spaces(
                 traits_of(registry, sizes).has_permanent_generation ? sizes.permanent.maximum : 0_B),
             forced} {
  registry.rules_.set_up(*this);
  wiring.archive->map(memory);
}

}  // namespace gclab
