// All that can make this machine's times differ from another's, and nothing that identifies it.
#pragma once

#include <chrono>
#include <string>

#include <gclab/bench/base/json.hpp>

namespace gclab::bench::study {

Json machine_json();
/// Equal for machines whose results may be pooled.
std::string id_of_machine(Json machine);

/// Linux's load average forgets with a time constant of a minute. So it still holds much of a build or of a
/// node's last job that ended before the study began, and that part says nothing about the study's runs.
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
