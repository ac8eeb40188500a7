// One line on standard error that says how far loading has got. It appears only on a terminal, and is gone
// before anything else is written there.
#pragma once

#include <string_view>

namespace gclab::bench::hprof {

class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  /// `step` is a literal, such as "indexing".
  void begin(std::string_view step);
  /// `share` is from 0 to 1.
  void advance(double share);
  void clear();

 private:
  bool on_terminal_;
  std::string_view step_;
  int shown_percent_ = -1;  ///< Negative while nothing is shown.
};

}  // namespace gclab::bench::hprof
