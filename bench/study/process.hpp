// Child processes, one at a time and through no shell. None outlives this one.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/bench/base/child.hpp>

namespace gclab::bench::study {

struct Ended : Exit {
  bool timed_out = false;
  double seconds = 0;
};

/// It runs in the folder of the file that gets its standard output and error. A timeout of 0 is none.
/// It gets the environment without the entries, each NAME=VALUE, that are `withheld`.
/// An interrupt ends the child and throws, so that the caller clears up before the signal takes effect.
Ended run_process(const std::vector<std::string>& command, const std::filesystem::path& output,
                  double timeout, bool (*withheld)(std::string_view) = nullptr);

}  // namespace gclab::bench::study
