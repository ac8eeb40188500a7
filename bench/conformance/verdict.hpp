// What became of a case.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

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
  std::vector<std::string> flags;
  std::string repeat;  ///< A shell command.

  bool is_failure() const { return verdict != Verdict::kPassed && verdict != Verdict::kSkipped; }
};

}  // namespace gclab::bench::conformance
