// CMS: any young part under SerialPolicy, over an old generation that a cycle (cycle.hpp) sweeps. This folder
// is written as a plug-in would be, on <gclab/plugin.hpp> alone.
#pragma once

#include "cycle.hpp"

namespace gclab::cms {

/// Adds the collector and its flags. It has the young generation of `base`, which is "parnew" or "serial".
void add_to(Registry& registry, const std::string& name, const std::string& base = "parnew");

void size_heap(sizing::Plan& plan);
std::unique_ptr<Collector> make_collector(HeapContext& heap, Hooks hooks = {});

}  // namespace gclab::cms
