// Reads the machine's load for a study's records.
//
// Linux's load average forgets with a time constant of a minute. So it still holds much of a build or of a
// node's last job that ended before the study began, and that part says nothing about the study's runs.
#pragma once

#include <chrono>

#include <gclab/bench/run/json.hpp>

namespace gclab::bench::study {

class LoadMeter {
 public:
  /// Make it while no child runs.
  LoadMeter();

  /// The `load_average`, and the `leftover_load` that is in it.
  Json reading() const;

 private:
  double leftover_ = 0;  ///< At the start.
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gclab::bench::study
