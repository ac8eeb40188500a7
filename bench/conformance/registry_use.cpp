#include <gclab/bench/conformance/delayed_executor.hpp>
#include <gclab/bench/conformance/registry_use.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/workers/worker_flags.hpp>

namespace gclab::bench::conformance {

Selected selected_collector(const Registry& registry, const HeapOptions& options) {
  FlagSet flags = registry.flags(options.dialect, options.flags);
  const HeapSizes sizes = registry.size(flags);
  return {sizes.collector, registry.find<Collector>(sizes.built_as).traits.reclaims};
}

Registry with_delayed_workers(const Registry& registry, HeapOptions& options, std::uint64_t seed) {
  const std::string name = "check-delayed";
  const std::string inner = *registry.flags(options.dialect, options.flags).get<WorkerFlags>().executor;
  Registry copy = registry;
  copy.add_factory<Executor>(name, "Workers that come late, twice or not at all",
                             delay_workers(registry.find<Executor>(inner).make, seed));
  options.flags.push_back("-XX:GCExecutor=" + name);
  return copy;
}

}  // namespace gclab::bench::conformance
