// One line on standard error that is rewritten in place and erased at the end. Only a terminal shows it.
#pragma once

#include <cstdio>
#include <string>
#include <utility>

#include <fmt/format.h>
#include <unistd.h>

namespace gclab::bench {

class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  bool is_visible() const { return visible_; }
  void show(const std::string& text) {
    if (visible_ && std::exchange(shown_, text) != text)
      std::fputs(fmt::format("\r{:.79}\033[K", text).c_str(), stderr);
  }

 private:
  bool visible_ = isatty(STDERR_FILENO) != 0;
  std::string shown_;
};

}  // namespace gclab::bench
