// The flags that a dump runs with where the user gave none. Left alone, they give a heap in which the graph
// loads in eden, is copied between the survivors until it ages out, and is then promoted with room to spare.
//
// Invariant: they go before the user's flags and never contradict one, so a given size always holds.
#pragma once

#include <string>
#include <vector>

#include <gclab/bench/hprof/object_index.hpp>
#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

/// Throws ConfigError if the given flags are wrong in themselves.
std::vector<std::string> default_flags(const Registry& registry, const HeapOptions& given,
                                       const ObjectIndex& index);

}  // namespace gclab::bench::hprof
