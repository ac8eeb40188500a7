// The keys of a [workload."FILE.gcr"] table that state the recording's real program.
//
// Invariant: only these ever give a study a command to run. A recording holds none.
#pragma once

#include <gclab/bench/study/study.hpp>
#include <gclab/bench/study/toml_items.hpp>

namespace gclab::bench::study {

/// Null without a `command`. Throws ConfigError.
std::optional<Program> program_in(const toml::table& table, const Item& name);

/// Rewrites that table, one of the `tables`, so that it means the same in any folder.
void make_absolute(toml::table& tables, const WorkloadTable& own);

}  // namespace gclab::bench::study
