// A study's [slurm] table, as options of sbatch.
//
// Invariant: every path is absolute, since sbatch runs in a scratch folder; and an option that a sweep cannot
// honour has been refused.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <gclab/bench/study/item.hpp>

namespace gclab::bench::study {

/// What the queue has to join with options of its own stands apart. Each text is empty if not given.
struct SlurmSettings {
  std::string clusters;                               ///< As --clusters takes them.
  std::string dependency;                             ///< As --dependency takes it.
  std::string directory;                              ///< In which jobs start.
  std::string memory;                                 ///< The name of the option that asks for memory.
  std::int64_t throttle = 0;                          ///< How many tasks may run at once; 0 for any number.
  std::vector<std::filesystem::path> output_folders;  ///< Slurm fails a job rather than make one.
  std::vector<std::string> options;                   ///< The others of sbatch.
};

std::vector<std::string> slurm_keys();

/// From the values of each key, of which only "options" and "clusters" have several. Throws ConfigError.
SlurmSettings slurm_settings(std::map<std::string, std::vector<Item>> values);

/// For --output and its kin: `pattern` within a folder whose own name is no pattern.
std::string slurm_pattern_in(const std::string& folder, const std::string& pattern);

}  // namespace gclab::bench::study
