// Runs each case in a process of its own, so that a crash or a hang fails only that case.
//
// Invariant: no child outlives this process, however it ends.
#pragma once

#include <span>

#include <gclab/bench/conformance/trial.hpp>
#include <gclab/core/base/function_ref.hpp>

namespace gclab::bench::conformance {

enum class Verdict : std::uint8_t { kPassed, kFailed, kCrashed, kHung, kSkipped };

struct CaseResult {
  std::string name;
  Verdict verdict = Verdict::kPassed;
  std::string reason;  ///< Why it did not pass. It may have several lines.
  std::string output;  ///< The end of what its process printed.
  double seconds = 0;
  std::uint64_t objects = 0;
  std::uint64_t collections = 0;
  std::uint64_t comparisons = 0;
  bool missed_cycles = false;  ///< See Case::needs_cycles.
  std::vector<std::string> flags;
  std::string repeat;  ///< A shell command.

  bool is_failure() const { return verdict != Verdict::kPassed && verdict != Verdict::kSkipped; }
};

struct Isolation {
  std::size_t jobs = 1;
  double timeout_seconds = 10;  ///< A child that makes no progress for so long has hung.
};

/// The results are in the order of the cases. It forks, so the process must have no other thread yet.
/// Throws ConfigError if a case's heap is refused.
std::vector<CaseResult> run_isolated(const Subject& subject, std::span<const Case> cases,
                                     const Isolation& isolation);

/// For a debugger. At the first failure it calls `report_and_exit` with the results up to that one.
std::vector<CaseResult> run_in_process(const Subject& subject, std::span<const Case> cases,
                                       FunctionRef<void(std::vector<CaseResult>)> report_and_exit);

}  // namespace gclab::bench::conformance
