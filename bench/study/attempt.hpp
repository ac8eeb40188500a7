// One fresh gclab process, and what became of it.
#pragma once

#include <optional>

#include <gclab/bench/base/files.hpp>

namespace gclab::bench::study {

enum class Ending { kOk, kOutOfMemory, kTimeout, kCrash, kWrongResult };

/// As in the JSON.
std::string_view name_of(Ending ending);

struct Attempt {
  /// Not a result of the heap's size, but a fault.
  bool is_fault() const { return ending == Ending::kCrash || ending == Ending::kWrongResult; }

  std::vector<std::string> command;
  Ending ending = Ending::kOk;
  std::string detail;
  double seconds = 0;
  std::optional<std::string> checksum;
  std::optional<double> wall_seconds;  ///< Of its measured window.
  bool is_prediction = false;
};

/// Empties the folder, and leaves result.json and output.txt there. The checksum must be `expected`, if
/// there is one. Throws if the process could not write its files, since that says nothing of the collector.
Attempt attempt(const std::vector<std::string>& arguments, const fs::path& folder, double timeout,
                const std::optional<std::string>& expected = {},
                const std::optional<std::string>& other_gclab = {});

}  // namespace gclab::bench::study
