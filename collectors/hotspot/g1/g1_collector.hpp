// G1 (Detlefs et al., ISMM 2004). This folder is written as a plug-in would be, on <gclab/plugin.hpp> alone.
//
// A request that cannot be served climbs these steps:
//
//   1. Try eden, up to the policy's target; or a run of free regions, for a humongous object.
//   2. A young or mixed collection, which may start a cycle. Try again, with any free region.
//   3. A full collection. Try again.
//   4. A full collection that clears soft references. Try again.
#pragma once

#include "cycle.hpp"

namespace gclab::g1 {

/// Adds the collector and its flags. A copy of this folder needs only this beside it:
///
///   GCLAB_PLUGIN(registry) { gclab::g1::add_to(registry, "myg1"); }
void add_to(Registry& registry, const std::string& name);

void size_heap(sizing::Plan& plan);
std::unique_ptr<Collector> make_collector(HeapContext& heap, Hooks hooks = {});

}  // namespace gclab::g1
