// Runs a study's invocations on this machine, one at a time, and records each.
#pragma once

#include <span>

#include <gclab/bench/study/folder.hpp>

namespace gclab::bench::study {

/// Throws ConfigError as soon as a gclab, a JVM, a plug-in or a dump is not the one that the plan names.
void run_here(const Folder& folder, std::span<const Turn> turns);

/// Throws ConfigError if the folder has results of its present build, and none is from a machine like this
/// one.
void check_same_machine(const Folder& folder);

}  // namespace gclab::bench::study
