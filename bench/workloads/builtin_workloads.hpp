// The built-in workloads. Each is added as a plug-in's would be.
#pragma once

#include <gclab/core/plugin/registry.hpp>

namespace gclab::bench {

void add_trees(Registry& registry);
void add_lru(Registry& registry);
void add_splay(Registry& registry);
void add_graph(Registry& registry);
void add_list(Registry& registry);
void add_arrays(Registry& registry);
void add_fragment(Registry& registry);
void add_requests(Registry& registry);

inline void add_builtin_workloads(Registry& registry) {
  for (const auto add :
       {add_trees, add_lru, add_splay, add_graph, add_list, add_arrays, add_fragment, add_requests})
    add(registry);
}

}  // namespace gclab::bench
