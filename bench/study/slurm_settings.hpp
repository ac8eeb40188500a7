// A study's [slurm] table, as options of sbatch.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <gclab/bench/study/item.hpp>

namespace gclab::bench::study {

struct SlurmSettings {
  std::string clusters;              ///< As --clusters takes them; empty for the default one.
  std::vector<std::string> options;  ///< The others of sbatch.
};

std::vector<std::string> slurm_keys();

/// From the values of each key, of which only "options" and "clusters" have several. Throws ConfigError.
SlurmSettings slurm_settings(std::map<std::string, std::vector<Item>> values);

}  // namespace gclab::bench::study
