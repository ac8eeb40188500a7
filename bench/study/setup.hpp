// One way to run one input, in a heap of any fixed size.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gclab/core/plugin/registry.hpp>

namespace gclab::bench::study {

/// Every heap's size is a multiple of this.
inline constexpr Bytes kHeapGrain = 2_MiB;

struct Setup {
  /// Throws ConfigError if sizing refuses the flags. Without a heap, it takes the default.
  HeapSizes check(std::optional<Bytes> heap) const;
  /// All that follows `gclab`.
  std::vector<std::string> arguments(const std::string& command, std::optional<Bytes> heap) const;

  const Registry& registry;  ///< With the plug-ins loaded.
  std::string input;         ///< A workload's name, or a dump's path.
  std::vector<std::string> plugins;
  Dialect dialect;
  std::vector<std::string> flags;
  std::vector<std::string> options;
};

}  // namespace gclab::bench::study
