#include <algorithm>

#include <gclab/numa/cpus.hpp>
#include <gclab/numa/home_nodes.hpp>
#include <gclab/numa/placement.hpp>

namespace gclab {

HomeNodes::HomeNodes(HeapContext& heap) {
  if (!*heap.flags.get<NumaFlags>().use_numa) return;
  const Topology& topology = heap.placement->topology();
  numbers_ = topology.home_nodes();
  for (const Topology::Cpu& cpu : topology.cpus()) {
    by_cpu_.resize(std::max<std::size_t>(by_cpu_.size(), cpu.number + 1));
    by_cpu_[cpu.number] =
        static_cast<unsigned>(std::ranges::find(numbers_, cpu.home_node) - numbers_.begin());
  }
}

unsigned HomeNodes::here() const {
  if (count() == 1) return 0;
  const std::optional<Whereabouts> thread = whereabouts();
  return thread && thread->cpu < by_cpu_.size() ? by_cpu_[thread->cpu] : 0;
}

}  // namespace gclab
