// The phases of cycle.hpp, a file to each. One that takes a Pacer returns false if the cycle was abandoned.
#pragma once

#include "cycle.hpp"

namespace gclab::cms {

void initial_mark(Cycle& cycle, CollectionScope& collection, Staff staff);

/// Empties the grey set.
bool mark(Cycle& cycle, Pacer& pacer, Workers& workers);
/// Takes the stripe's cards that are due, scans the marked objects on them, and returns how many cards.
/// While the mutators run it needs the spaces' locks, and no other worker may be marking. `cards` is scratch.
std::size_t rescan_stripe(Cycle& cycle, ConcurrentTracer& tracer, Worker& worker, std::size_t index,
                          std::vector<Address>& cards);

bool preclean(Cycle& cycle, Pacer& pacer, Workers& workers);
bool wants_abortable_preclean(Cycle& cycle);
/// Also ends as soon as `in_a_hurry()`.
bool abortable_preclean(Cycle& cycle, Pacer& pacer, Workers& workers, FunctionRef<bool()> in_a_hurry);

/// With no cycle under way, it does all the marking itself.
void remark(Cycle& cycle, CollectionScope& collection, Staff staff);

/// One step, which lasts until `must_yield()`; any worker may ask that. True when the sweep is over.
bool sweep(Cycle& cycle, Workers& workers, FunctionRef<bool()> must_yield);
/// All of it. It takes no lock, since simulated workers cannot take turns while one is held.
void sweep_in_pause(Cycle& cycle, Workers& workers, Staff staff);

/// One step of the reset, which leaves the cycle idle.
bool reset(Cycle& cycle, Workers& workers, Staff staff, FunctionRef<bool()> must_yield);
/// In a pause: drops the cycle at whatever stage, and resets.
void abandon(Cycle& cycle, Workers& workers, Staff staff);

}  // namespace gclab::cms
