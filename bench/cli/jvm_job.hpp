// `gclab run --java`: what a JVM's run has in place of job.hpp.
#pragma once

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench {

/// --directory, for every command that takes a program's line beside --java.
Parameter directory_parameter();

/// Throws ConfigError for an option that no JVM honours, for a recording on a JVM without a program's line,
/// and for such a line anywhere else.
void check_use_of_java(const Invocation& invocation);

/// Runs on the invocation's JDK the twin of its workload, or for a recording the program that it states, and
/// delivers the result.
ExitStatus run_jvm_job(const Invocation& invocation, Output& output, const MeasurementSettings& measuring);

}  // namespace gclab::bench
