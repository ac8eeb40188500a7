// Runs a real Java program, which knows nothing of gclab, and measures its whole process from outside.
#pragma once

#include <cstdio>

#include <gclab/bench/jvm/job.hpp>
#include <gclab/bench/jvm/program_line.hpp>

namespace gclab::bench::jvm {

/// The job's options have the line's `flags`. The program's standard output goes to `output`. Throws
/// ConfigError if it fails in any other way than by exhausting its heap.
JvmRun run_program(const JvmJob& job, const ProgramLine& line, std::FILE* output);

}  // namespace gclab::bench::jvm
