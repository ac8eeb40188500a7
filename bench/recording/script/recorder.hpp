// Runs a Java program under the agent, and writes what that observes.
//
// Invariant: the file has no name until it is whole, and never takes another's place. Once the program has
// started, a failure of the recording leaves it running.
#pragma once

#include <filesystem>
#include <optional>

#include <gclab/bench/recording/file/summary.hpp>
#include <gclab/core/base/function_ref.hpp>

namespace gclab::bench::recording {

struct RecordingJob {
  std::vector<std::string> command;  ///< A `java` and its arguments.
  std::filesystem::path agent;
  std::filesystem::path out;
  std::optional<Bytes> resolution;  ///< Otherwise it follows the time that a snapshot takes.
};

struct Recorded {
  int exit_status;  ///< The program's, as a shell gives it.
  bool is_written;
};

/// `tell` gets the progress, and the cause if nothing is written. Throws if the program cannot be recorded at
/// all, before it has done anything.
Recorded record(const RecordingJob& job, FunctionRef<void(std::string_view)> tell);

}  // namespace gclab::bench::recording
