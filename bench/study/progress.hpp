// What a study shows on standard error while it runs.
#pragma once

#include <chrono>
#include <string>

namespace gclab::bench::study {

/// Such as "45 s" or "2 h 05 min".
std::string spell_duration(double seconds);

/// One line of a terminal, rewritten in place and erased at the end. Elsewhere it shows nothing.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  bool is_visible() const { return visible_; }
  void show(std::string_view text) const;

 private:
  bool visible_;
};

/// A bar with the time left. Where no terminal shows it, a line for each tenth of the way.
class ProgressBar {
 public:
  ProgressBar(std::size_t done, std::size_t total)
      : at_start_{done}, total_{total}, tenths_{done * 10 / total} {}

  void show(std::size_t done, std::string_view remark = {});
  /// On a line of its own.
  void warn(std::string_view message) const;

 private:
  std::size_t at_start_;
  std::size_t total_;
  std::size_t tenths_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  StatusLine line_;
};

}  // namespace gclab::bench::study
