// A study as its author states it, in a file, in options or in both. docs/reference/studies.md has the keys.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/base/words.hpp>
#include <gclab/bench/study/item.hpp>
#include <gclab/bench/study/slurm_settings.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab::bench::study {

inline constexpr std::size_t kMaxInvocations = 1'000'000;
inline constexpr std::size_t kMaxCells = 20'000;
inline constexpr std::size_t kMaxVariedFlags = 64;
inline constexpr double kMinTimeoutSeconds = 0.01;
inline constexpr double kMaxTimeoutSeconds = 1e6;

/// The options of `gclab run` that change what a workload does. Each is a dimension.
inline constexpr std::array kWorkloadOptions{"scale", "mutators", "seed", "work"};
/// The values of those that are given.
using WorkloadOptions = std::map<std::string, std::vector<Item>>;

struct VariedFlag {
  Item name;
  std::vector<Item> values;
};

/// A [variant.NAME] table.
struct Variant {
  Item name;
  std::optional<Item> collector;
  std::vector<Item> flags;
  std::vector<Item> plugins;
  std::optional<Item> gclab;
  std::optional<Item> java;
};

/// The real program of a recording.
struct Program {
  Words command;
  std::string directory;  ///< Absolute.
};

/// A [workload.NAME] table. A recording's NAME is its path.
struct WorkloadTable {
  Item name;
  WorkloadOptions options;
  std::optional<Program> program;
};

struct Study {
  /// Then `invocations` is only the most.
  bool has_stopping_rule() const { return precision || budget; }
  bool has_worker_counts() const { return !threads.empty() || !predict.empty(); }

  std::optional<std::string> name;
  std::vector<Item> workloads;
  std::vector<Item> collectors;
  std::vector<Item> threads;
  std::optional<Item> machines_threads;  ///< The word "machine", if it stood for some of those.
  std::vector<Item> predict;
  std::vector<Item> heaps;
  std::vector<Item> flags;
  std::vector<Item> plugins;
  std::vector<VariedFlag> vary;
  std::vector<Variant> variants;
  WorkloadOptions options;
  std::vector<WorkloadTable> workload_tables;
  Item reference{"serial", "the reference collector"};
  std::optional<Item> baseline;

  int invocations = 10;
  std::optional<double> precision;  ///< Half an interval's width over its mean.
  std::optional<double> budget;     ///< In seconds.
  std::int64_t shuffle_seed = 1;
  int warmup = 0;
  std::string window = "all";
  bool latency = true;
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

/// Whether the file is some study's `as_toml`, and so holds nothing that a person has typed.
bool is_copy_of_a_study(const std::string& file);

}  // namespace gclab::bench::study
