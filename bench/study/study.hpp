// A study as its author states it, in a file, in options or in both. docs/reference/studies.md has the keys.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gclab/core/base/errors.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab::bench::study {

inline constexpr std::size_t kMaxInvocations = 1'000'000;
inline constexpr std::size_t kMaxCells = 20'000;
inline constexpr std::size_t kMaxVariedFlags = 64;
inline constexpr double kMinTimeoutSeconds = 0.01;
inline constexpr double kMaxTimeoutSeconds = 1e6;

/// One value, and where it stands.
struct Item {
  std::string text;
  std::string place;             ///< Such as "study.toml:4" or "--threads".
  std::filesystem::path folder;  ///< What it is relative to, if it is a path.

  std::string as_path() const { return std::filesystem::absolute(folder / text).lexically_normal(); }
  /// Throws ConfigError, with the place before the cause.
  [[noreturn]] void refuse(std::string_view cause) const;
  /// Both refuse what is not a number from `low` to `high`.
  std::int64_t integer(std::string_view what, std::int64_t low, std::int64_t high) const;
  double real(std::string_view what, double low, double high) const;
};

/// Puts the item's place before any refusal.
template <class Check>
auto checked_at(const Item& item, Check check) {
  try {
    return check();
  } catch (const ConfigError& error) {
    item.refuse(error.what());
  }
}

struct VariedFlag {
  Item name;
  std::vector<Item> values;
};

struct SlurmSettings {
  std::string clusters;              ///< As --clusters takes them; empty for the default one.
  std::vector<std::string> options;  ///< The others of sbatch.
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
