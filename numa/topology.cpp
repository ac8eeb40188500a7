#include <algorithm>
#include <map>

#include <hwloc.h>

#include <gclab/core/errors.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab {

Topology::Topology() {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw ConfigError{"hwloc cannot start"};
  hwloc_.reset(topology, hwloc_topology_destroy);
  // Left to itself, hwloc moves the calling thread from CPU to CPU while it looks around.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
  if (hwloc_topology_load(topology) != 0) throw ConfigError{"hwloc cannot read this machine's topology"};
}

std::vector<unsigned> Topology::placement_order() const {
  // hwloc honours cpusets but not the affinity mask, from which a pinned thread would then escape.
  const std::vector<unsigned> allowed = allowed_cpus();
  const bool is_this_machine = hwloc_topology_is_thissystem(hwloc_.get()) != 0;

  std::map<hwloc_obj_t, unsigned> taken_by_core;
  std::multimap<unsigned, unsigned> cpus_by_turn;
  hwloc_obj_t cpu = nullptr;
  while ((cpu = hwloc_get_next_obj_by_type(hwloc_.get(), HWLOC_OBJ_PU, cpu)) != nullptr) {
    if (is_this_machine && !std::binary_search(allowed.begin(), allowed.end(), cpu->os_index)) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc_.get(), HWLOC_OBJ_CORE, cpu);
    cpus_by_turn.emplace(taken_by_core[core != nullptr ? core : cpu]++, cpu->os_index);
  }

  std::vector<unsigned> order;
  order.reserve(cpus_by_turn.size());
  for (const auto& [turn, number] : cpus_by_turn) order.push_back(number);
  return order;
}

bool Topology::pin(pthread_t thread, unsigned cpu) const {
  const hwloc_obj* unit = hwloc_get_pu_obj_by_os_index(hwloc_.get(), cpu);
  return hwloc_topology_is_thissystem(hwloc_.get()) != 0 && unit != nullptr &&
         hwloc_set_thread_cpubind(hwloc_.get(), thread, unit->cpuset, 0) == 0 &&
         allowed_cpus(thread) == std::vector{cpu};
}

}  // namespace gclab
