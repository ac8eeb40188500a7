// Seeded random mutation: it allocates, links, moves, rewrites and drops objects, and now and then collects.
#pragma once

#include <gclab/bench/conformance/mirror.hpp>

namespace gclab::bench::conformance {

/// Unless the case overfills, live data stays within the mirror's fair share.
void mutate(Mirror& mirror, std::size_t steps);

/// The script of the cases that do nothing else.
void mutate_graph(Mirror& mirror);

}  // namespace gclab::bench::conformance
