// One way to run one input, in a heap of any fixed size.
#pragma once

#include <gclab/bench/study/engine.hpp>

namespace gclab::bench::study {

/// Every heap's size is a multiple of this.
inline constexpr Bytes kHeapGrain = 2_MiB;

struct Setup {
  /// Throws ConfigError if sizing refuses the flags. Without a heap, it takes the default.
  Sizing check(std::optional<Bytes> heap) const;
  /// All that follows `gclab`.
  Words arguments(const std::string& command, std::optional<Bytes> heap) const;

  std::shared_ptr<const Engine> engine;
  std::string input;  ///< A workload's name, or a file's path.
  Words options;
  Words flags;
  Words program{};  ///< What has a JVM run a real program.
};

}  // namespace gclab::bench::study
