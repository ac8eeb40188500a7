// What a study runs: each heap dump, and each workload or recording with each combination of its options.
#pragma once

#include <gclab/bench/base/words.hpp>
#include <gclab/bench/study/study.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench::study {

struct Input {
  /// The path of its dump or recording.
  std::optional<std::string> file() const { return dump ? dump : recording; }
  /// As `gclab run` takes it.
  std::string word() const { return file().value_or(name); }
  /// Whether that one of kWorkloadOptions applies to it.
  bool takes(std::string_view option) const;
  /// The options that decide its live data, and so its shape and its minimum heap.
  Words data_options(const Study& study) const;
  /// All that a cell runs with.
  Words options(const Study& study) const;

  std::string name;
  std::string label;                ///< With the options in which it differs from its namesakes.
  std::optional<std::string> dump;  ///< Its path, as is the next.
  std::optional<std::string> recording;
  std::optional<Program> program;
  Bytes live_data;  ///< At its peak, in all copies of a recording. Zero for any other input.
  WorkloadSettings settings;
  WorkloadTraits traits;
};

/// Throws ConfigError, which names the place of a mistake.
std::vector<Input> inputs_of(const Study& study, const Registry& registry);

}  // namespace gclab::bench::study
