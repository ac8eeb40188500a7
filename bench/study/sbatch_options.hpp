// Reads sbatch's options as people write them: short or long, with "=" or a space, one to a string or as
// whole #SBATCH lines.
//
// Invariant: an option that a sweep acts on comes out under its full name, however it was abbreviated.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gclab/bench/study/item.hpp>

namespace gclab::bench::study {

struct SbatchOption {
  std::string name;  ///< The long one, without its dashes.
  std::optional<std::string> value;
  Item source;  ///< Where it stands.
};

/// Options that it does not know are left for sbatch to judge. Throws ConfigError.
std::vector<SbatchOption> read_sbatch_options(const std::vector<Item>& strings);

}  // namespace gclab::bench::study
