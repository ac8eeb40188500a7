// The rules on heap and generations that both dialects share.
#pragma once

#include <string_view>

#include <gclab/collectors/hotspot/sizing/plan.hpp>

namespace gclab::sizing {

/// Refuses an initial or minimum heap below 1m.
void check_heap_is_not_tiny(const Plan& plan);
void check_minimum_within_maximum(const Plan& plan);
void check_minimum_within_initial(const Plan& plan);
void check_ratios(const Plan& plan, std::string_view message);

/// If NewSize and OldSize overflow the largest heap: grows it, or shrinks them if it was given. Returns
/// whether they shrank.
bool fit_generation_flags(Plan& plan, Size least_young);

void size_young(Plan& plan);
void give_old_the_rest(Plan& plan);
/// Warns if a given OldSize leaves the minimum heap unfilled or does not fit the largest.
void warn_of_old_size(Plan& plan);
void warn_of_new_size_above_maximum(Plan& plan);

/// Restores minimum <= initial <= maximum, with the maximum prevailing.
void put_in_order(Range& range);

}  // namespace gclab::sizing
