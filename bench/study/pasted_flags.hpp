// A line of flags from a deployment also sets what a study must decide alike for all its sides: the heap's
// size and the log.
#pragma once

#include <set>

#include <gclab/bench/study/inputs.hpp>

namespace gclab::bench::study {

/// No side gets such a flag: it would move, split or share the log that each invocation keeps in its folder.
bool takes_over_the_log(const std::string& flag);

/// A heap that the study's or a variant's flags set becomes the study's `heaps`, unless it has others. Adds a
/// note for each flag that the study overrides. Throws ConfigError.
void settle_heap_and_log(Study& study, const Registry& registry, std::set<std::string>& notes);

}  // namespace gclab::bench::study
