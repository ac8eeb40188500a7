// `gclab run --java`: what a JVM's run has in place of job.hpp.
#pragma once

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench {

/// Runs the twin of the invocation's INPUT on its JDK, and delivers the result.
ExitStatus run_twin_job(const Invocation& invocation, Output& output, const MeasurementSettings& measuring);

}  // namespace gclab::bench
