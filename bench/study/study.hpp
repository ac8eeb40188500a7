// A study as its author states it, in a file, in options or in both. docs/reference/studies.md has the keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/study/item.hpp>
#include <gclab/bench/study/slurm_settings.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab::bench::study {

inline constexpr std::size_t kMaxInvocations = 1'000'000;
inline constexpr std::size_t kMaxCells = 20'000;
inline constexpr std::size_t kMaxVariedFlags = 64;
inline constexpr double kMinTimeoutSeconds = 0.01;
inline constexpr double kMaxTimeoutSeconds = 1e6;

struct VariedFlag {
  Item name;
  std::vector<Item> values;
};

struct Study {
  std::string name;
  std::vector<Item> workloads;
  std::vector<Item> collectors;
  std::vector<Item> threads;
  std::vector<Item> heaps;
  std::vector<Item> flags;
  std::vector<Item> plugins;
  std::vector<VariedFlag> vary;
  Item reference{"serial", "the reference collector"};

  int invocations = 10;
  double scale = 1;
  int mutators = 1;
  std::int64_t seed = 1;
  std::int64_t shuffle_seed = 1;
  int warmup = 0;
  std::string window = "all";
  std::optional<std::uint64_t> dump;  ///< This and the next are for every heap dump.
  std::optional<std::string> unreachable;
  double timeout = 600;
  Dialect dialect = Dialect::kJdk8;
  SlurmSettings slurm;

  std::optional<std::string> file;
  std::string as_toml;  ///< With its version, and the options merged in.
};

/// What the command line says, by key. It replaces the file's value, but adds to its flags, plug-ins and
/// [vary].
using Overrides = std::map<std::string, std::vector<std::string>>;

/// Checks keys, types and ranges, but no name. Throws ConfigError.
Study read_study(const std::optional<std::string>& file, const Overrides& overrides);

}  // namespace gclab::bench::study
