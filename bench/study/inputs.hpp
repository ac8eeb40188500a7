// What a study runs: each heap dump, and each workload with each combination of its options.
#pragma once

#include <gclab/bench/study/study.hpp>
#include <gclab/bench/study/words.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench::study {

struct Input {
  /// As `gclab run` takes it.
  const std::string& word() const { return dump ? *dump : name; }
  /// The options that decide its live data, and so its shape and its minimum heap.
  Words data_options(const Study& study) const;
  /// All that a cell runs with.
  Words options(const Study& study) const;

  std::string name;
  std::string label;                ///< With the options in which it differs from its namesakes.
  std::optional<std::string> dump;  ///< Its path.
  WorkloadSettings settings;
  WorkloadTraits traits;
};

/// Throws ConfigError, which names the place of a mistake.
std::vector<Input> inputs_of(const Study& study, const Registry& registry);

}  // namespace gclab::bench::study
