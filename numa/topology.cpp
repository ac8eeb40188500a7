// From hwloc's tree to a Topology. detail/hwloc_loader.cpp gets the tree.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <hwloc.h>

#include <gclab/core/base/errors.hpp>
#include <gclab/numa/cpus.hpp>
#include <gclab/numa/topology.hpp>

namespace gclab {
namespace {

std::vector<hwloc_obj_t> all_of_type(hwloc_topology_t topology, hwloc_obj_type_t type) {
  std::vector<hwloc_obj_t> objects;
  for (hwloc_obj_t object = nullptr;
       (object = hwloc_get_next_obj_by_type(topology, type, object)) != nullptr;)
    objects.push_back(object);
  return objects;
}

/// The node that the CPU shares the smallest part of the machine with. One that has CPUs comes before one
/// that has none, which is slower memory, and ties go to the lowest number. `nodes` is ascending.
hwloc_obj_t nearest_node(hwloc_obj_t cpu, const std::vector<hwloc_obj_t>& nodes) {
  for (hwloc_obj_t part = cpu; part != nullptr; part = part->parent) {
    for (hwloc_obj_t node : nodes) {
      if (hwloc_bitmap_iszero(node->cpuset) == 0 && hwloc_bitmap_isincluded(node->cpuset, part->cpuset) != 0)
        return node;
    }
  }
  return nodes.front();
}

unsigned efficiency_of(hwloc_topology_t topology, hwloc_obj_t cpu) {
  int efficiency = 0;
  if (const int kind = hwloc_cpukinds_get_by_cpuset(topology, cpu->cpuset, 0); kind >= 0)
    hwloc_cpukinds_get_info(topology, static_cast<unsigned>(kind), nullptr, &efficiency, nullptr, nullptr, 0);
  return static_cast<unsigned>(std::max(efficiency, 0));
}

std::vector<unsigned> path_to(hwloc_obj_t cpu) {
  std::vector<unsigned> path;
  for (hwloc_obj_t part = cpu; part->parent != nullptr; part = part->parent)
    path.insert(path.begin(), part->sibling_rank);
  return path;
}

}  // namespace

Topology::Topology(std::shared_ptr<hwloc_topology> loaded) : hwloc_{std::move(loaded)} {
  std::vector<hwloc_obj_t> nodes = all_of_type(hwloc_.get(), HWLOC_OBJ_NUMANODE);
  const auto is_memoryless = [](hwloc_obj_t node) { return node->attr->numanode.local_memory == 0; };
  // If no node has any, the description merely gives no sizes.
  if (!std::ranges::all_of(nodes, is_memoryless)) std::erase_if(nodes, is_memoryless);
  std::ranges::sort(nodes, {}, &hwloc_obj::os_index);
  if (const auto twin = std::ranges::adjacent_find(nodes, {}, &hwloc_obj::os_index); twin != nodes.end())
    throw ConfigError{fmt::format("the topology has two nodes numbered {}", (*twin)->os_index)};
  for (hwloc_obj_t node : nodes) nodes_.push_back({node->os_index, {node->attr->numanode.local_memory}});

  // hwloc honours cpusets but not the affinity mask, from which a pinned thread would then escape.
  const std::vector<unsigned> allowed = allowed_cpus();
  std::map<hwloc_obj_t, unsigned> threads_by_core;
  for (hwloc_obj_t cpu : all_of_type(hwloc_.get(), HWLOC_OBJ_PU)) {
    if (cpu->os_index >= kMaxCpus) {
      throw ConfigError{
          fmt::format("the topology has a CPU {}; numbers must be below {}", cpu->os_index, kMaxCpus)};
    }
    if (nodes.empty() || (is_this_machine() && !std::ranges::binary_search(allowed, cpu->os_index))) continue;
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(hwloc_.get(), HWLOC_OBJ_CORE, cpu);
    hwloc_obj_t home = nearest_node(cpu, nodes);
    cpus_.push_back({.number = cpu->os_index,
                     .thread = threads_by_core[core != nullptr ? core : cpu]++,
                     .efficiency = efficiency_of(hwloc_.get(), cpu),
                     .home_node = home->os_index,
                     .has_local_memory = hwloc_bitmap_isset(home->cpuset, cpu->os_index) != 0,
                     .path = path_to(cpu)});
  }
  if (cpus_.empty()) throw ConfigError{"the topology has no CPU or no memory that this process may use"};
}

bool Topology::is_this_machine() const { return hwloc_topology_is_thissystem(hwloc_.get()) != 0; }

std::vector<unsigned> Topology::home_nodes() const {
  std::set<unsigned> homes;
  for (const Cpu& cpu : cpus_) homes.insert(cpu.home_node);
  return {homes.begin(), homes.end()};
}

bool Topology::pin(unsigned cpu) const {
  const hwloc_obj* unit = hwloc_get_pu_obj_by_os_index(hwloc_.get(), cpu);
  return is_this_machine() && unit != nullptr &&
         hwloc_set_cpubind(hwloc_.get(), unit->cpuset, HWLOC_CPUBIND_THREAD) == 0 &&
         allowed_cpus() == std::vector{cpu};
}

}  // namespace gclab
