// The situations that random mutation meets too seldom, each built on purpose. cases.cpp describes them.
#pragma once

#include <gclab/bench/conformance/mirror.hpp>

namespace gclab::bench::conformance {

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

}  // namespace gclab::bench::conformance
