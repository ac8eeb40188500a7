#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/core/archive/shared_archive.hpp>
#include <gclab/core/flags/forced_flags.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/core/flags/runtime_flags.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/core/plugin/heap_context.hpp>
#include <gclab/core/runtime/heap.hpp>

namespace gclab {

const CollectorTraits& HeapContext::traits() const { return registry.find<Collector>(sizes.built_as).traits; }

void HeapContext::require(bool (*is_able)(const CollectorTraits&), std::string_view cannot) const {
  if (is_able(traits())) return;
  std::vector<std::string> able;
  for (const auto& collector : registry.all<Collector>()) {
    if (is_able(collector.traits)) able.push_back(collector.name);
  }
  throw ConfigError{fmt::format(R"(the collector "{}" cannot {} one of {})", sizes.collector, cannot,
                                fmt::join(able, ", "))};
}

HeapContext::HeapContext(Registry parts, const HeapOptions& options)
    : registry{std::move(parts)},
      flags{registry.flags(options.dialect, options.flags)},
      sizes{registry.size(flags)},
      warnings{sizes.warnings},
      forced{flags.get<ForcedFlags>()},
      wiring{std::make_shared<detail::SharedArchive>(flags.get<SharingFlags>(), sizes, traits().maps_archives,
                                                     options, warnings),
             options.pin_workers, options.record_timelines},
      memory{sizes, flags.get<MemoryFlags>(), warnings,
             wiring.archive->lower_spaces(traits().has_permanent_generation ? sizes.apart.maximum : 0_B),
             forced} {
  if (*flags.get<detail::EmbeddingFlags>().conservative_roots) {
    require([](const CollectorTraits& traits) { return traits.takes_conservative_roots; },
            "take conservative roots; set -XX:GCCollector to");
  }
  registry.rules_.set_up(*this);
  wiring.archive->map(memory);
}

}  // namespace gclab
