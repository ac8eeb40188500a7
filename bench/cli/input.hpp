// The INPUT of `run`, `shape` and `minheap`: a workload with its settings, a recording or a heap dump.
#pragma once

#include <initializer_list>

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/hprof/dump_job.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench {

/// INPUT, the options of a workload and those of a dump, and then the command's own.
std::vector<Parameter> input_parameters(std::initializer_list<Parameter> own = {});

/// Throws ConfigError if an option that only a dump takes was given.
WorkloadSettings workload_settings(const Invocation& invocation);

/// Throws ConfigError if an option that no recording takes was given.
WorkloadSettings replay_settings(const Invocation& invocation);

/// Throws ConfigError if an option that only a workload takes was given.
hprof::DumpChoices dump_choices(const Invocation& invocation);

/// Prints what of the file was passed over, and returns it.
std::vector<std::string> warn_of_unread_parts(const std::string& path, const hprof::ObjectIndex& index,
                                              const hprof::DumpChoices& choices);

}  // namespace gclab::bench
