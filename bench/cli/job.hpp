// What every command that runs something on a heap has in common.
#pragma once

#include <functional>

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/run/run_result.hpp>

namespace gclab::bench {

/// Attaches its own mutators. It reports an exhausted heap as an outcome, and does not throw OutOfMemory.
/// The spool is for the Window that it measures with, and null unless the user asked for its events.
using Job = std::function<RunResult(Heap&, EventSpool*)>;

/// For the parameters of every command that calls run_job().
Parameter trace_parameter();

/// Makes a heap from the invocation's flags, prints their warnings, runs the job and delivers its result.
/// To add flags of the job's own, pass a copy of the invocation. A failed verification ends the process.
/// `input` is the file that the job comes from, which no result or log may overwrite.
ExitStatus run_job(const Invocation& invocation, Output& output, const Job& job,
                   const std::optional<std::string>& input = {});

// The parts of run_job(), for a command whose result is no RunResult.

/// Throws ConfigError if two of the input, the result, the trace and a log are one file.
void refuse_overwriting(const Invocation& invocation, const std::optional<std::string>& input = {});

/// Calls `use` with the heap, and `deliver` once the heap is gone, so that the GC log ends first.
ExitStatus with_heap(const Invocation& invocation, const Output& output, FunctionRef<Outcome(Heap&)> use,
                     FunctionRef<void()> deliver);

/// For the events of a result that goes to no folder.
std::filesystem::path temporary_folder();

/// Also tells the user of a shortage.
ExitStatus status_of(Outcome outcome);

}  // namespace gclab::bench
