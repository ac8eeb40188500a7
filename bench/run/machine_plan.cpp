#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <gclab/bench/run/machine_plan.hpp>
#include <gclab/collectors/hotspot/sizing/sizing.hpp>
#include <gclab/core/flags/memory_flags.hpp>
#include <gclab/numa/detail/node_shares.hpp>
#include <gclab/numa/placement.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::bench {
namespace {

constexpr Bytes kLargestPage = 16_GiB;

Machine machine_of(const Topology& topology, const FlagSet& flags) {
  if (topology.is_this_machine()) return this_machine(flags);
  Bytes memory;
  for (const Topology::Node& node : topology.nodes()) memory += node.memory;
  return {static_cast<unsigned>(topology.cpus().size()), memory != 0_B ? memory : this_machine().memory};
}

/// As if the large pages that the flags ask for were obtained, unless no kernel has such pages.
std::map<unsigned, Bytes> eden_chunks(const Topology& topology, const HeapSizes& sizes,
                                      const MemoryFlags& flags, Warnings& warnings) {
  PageKind kind = flags.pages_wanted();
  if (const Bytes size = *flags.large_page_size;
      kind == PageKind::kHugetlb && (std::popcount(size.count) > 1 || size > kLargestPage)) {
    warnings.add(
        fmt::format("LargePageSizeInBytes={}: no kernel has such pages; using base pages", size.count));
    kind = PageKind::kBase;
  }
  const Bytes page = kind == PageKind::kHugetlb ? std::max(*flags.large_page_size, 2_MiB) : 2_MiB;
  const std::vector<unsigned> nodes = topology.home_nodes();
  const std::vector<Span> ranges = detail::NodeShares{nodes.size(), 0}.divide(
      Span::of(Address{} + sizes.old.maximum, sizes.eden_initial), kind, page);
  std::map<unsigned, Bytes> chunks;
  for (std::size_t index = 0; index < nodes.size(); ++index) chunks[nodes[index]] = ranges[index].size();
  return chunks;
}

}  // namespace

MachinePlan plan_for(const Topology& topology, FlagSet& flags, const Registry& registry) {
  const Machine machine = machine_of(topology, flags);
  MachinePlan plan{machine.cpus, size_heap(registry, flags, machine)};
  const unsigned threads = plan.sizes.parallel_gc_threads;

  const detail::WorkerPlan workers{flags, registry, /*pin_by_default=*/false};
  plan.pin_policy = *flags.get<WorkerFlags>().pin_policy;
  Warnings warnings{plan.sizes.warnings};
  for (const unsigned number : workers.cpus(
           threads, [&]() -> const Topology& { return topology; }, warnings))
    plan.worker_cpus.push_back(*std::ranges::find(topology.cpus(), number, &Topology::Cpu::number));

  plan.uses_numa = *flags.get<NumaFlags>().use_numa;
  if (plan.uses_numa && plan.sizes.young.maximum != 0_B)
    plan.eden_chunks = eden_chunks(topology, plan.sizes, flags.get<MemoryFlags>(), warnings);
  plan.warnings = warnings.all();
  return plan;
}

}  // namespace gclab::bench
