// What a case runs: random mutation, or a situation that it meets too seldom. cases.cpp describes them.
#pragma once

#include <gclab/bench/conformance/mirror.hpp>

namespace gclab::bench::conformance {

/// At random. Unless the case overfills, live data stays within the mirror's fair share.
void mutate(Mirror& mirror, std::size_t steps);
/// Gives each root a new object that nothing else holds.
void fill_roots(Mirror& mirror);

void hold_by_roots_alone(Mirror& mirror);
void store_into_old_objects(Mirror& mirror);
void shuffle_old_objects(Mirror& mirror);
void fill_huge_arrays(Mirror& mirror);
void ask_for_too_much(Mirror& mirror);
void grow_deep_list(Mirror& mirror);
void outlive_targets(Mirror& mirror);
void overfill_softly(Mirror& mirror);
void exhaust_and_recover(Mirror& mirror);
void point_at_nothing(Mirror& mirror);

}  // namespace gclab::bench::conformance
