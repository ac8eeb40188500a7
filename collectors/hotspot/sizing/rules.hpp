// The rules that the files of this folder share, and that no collector calls.
#pragma once

#include <string_view>

#include <gclab/collectors/hotspot/sizing/plan.hpp>

namespace gclab::sizing {

inline constexpr Size kParallelGrain = 512 * kKiB;
inline constexpr Size kHugePage = 2 * kMiB;
/// Eden and two survivors take a grain each.
inline constexpr Size kYoungSpaces = 3;

void add_inert_flags(FlagSet& flags);
Choice choose_collector(const Registry& registry, const Plan& plan);
void publish_choice(const Choice& choice, CollectorFlags& flags);
/// Once the heap is sized.
void confirm_reference_width(Plan& plan);
void note_unheeded_flags(Plan& plan);

void size_generations_jdk8(Plan& plan);
void size_generations_jdk7(Plan& plan);

// generation_sizes.cpp: for both dialects.

/// Such as "NewSize is 64m (given NewSize)", for the cause of a refusal.
std::string describe(std::string_view what, const Setting& size);
bool wants_huge_pages(const Plan& plan);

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

/// Restores minimum <= initial <= maximum, with the maximum prevailing.
void put_in_order(Range& range);

}  // namespace gclab::sizing
