// What a study shows on standard error while it runs.
#pragma once

#include <chrono>
#include <string>

#include <gclab/bench/base/status_line.hpp>

namespace gclab::bench::study {

/// Such as "45 s" or "2 h 05 min".
std::string spell_duration(double seconds);

/// A bar with the time left. Where no terminal shows it, a line for each tenth of the way.
class ProgressBar {
 public:
  ProgressBar(std::size_t done, std::size_t total)
      : at_start_{done}, total_{total}, tenths_{done * 10 / total} {}

  void show(std::size_t done, std::string_view remark = {});
  /// On a line of its own.
  void warn(std::string_view message);

 private:
  std::size_t at_start_;
  std::size_t total_;
  std::size_t tenths_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  StatusLine line_;
};

}  // namespace gclab::bench::study
