// Runs one case in this process: makes its heap and its threads, and has each of them run the script.
#pragma once

#include <gclab/bench/conformance/cases.hpp>
#include <gclab/bench/conformance/witness.hpp>
#include <gclab/core/runtime/heap.hpp>

namespace gclab::bench::conformance {

/// What holds for every case of one check.
struct Subject {
  const Registry& registry;
  std::vector<std::string> flags;  ///< The user's, and the one that selects the collector.
  Dialect dialect = Dialect::kJdk8;
  std::int64_t seed = 1;
  double scale = 1;
  CollectorTraits traits{};
  std::FILE* log = stdout;

  bool skips(const Case& test) const { return !traits.reclaims && !test.needs_reclamation.empty(); }
};

/// The case's flags and then the subject's, which so override them.
HeapOptions options_for(const Subject& subject, const Case& test);

/// Returns if the case passes; a failure goes to the witness. Throws ConfigError if the heap is refused.
void run_trial(const Subject& subject, const Case& test, Witness& witness);

}  // namespace gclab::bench::conformance
