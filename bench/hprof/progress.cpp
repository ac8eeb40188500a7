#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/bench/hprof/progress.hpp>

namespace gclab::bench::hprof {

Progress::Progress() : on_terminal_{isatty(STDERR_FILENO) != 0} {}

void Progress::begin(std::string_view step) {
  clear();
  step_ = step;
  advance(0);
}

void Progress::advance(double share) {
  const int percent = static_cast<int>(share * 100);
  if (!on_terminal_ || percent == shown_percent_) return;
  shown_percent_ = percent;
  std::fputs(fmt::format("\r{} the dump: {:3}%", step_, percent).c_str(), stderr);
}

void Progress::clear() {
  if (shown_percent_ >= 0) std::fputs("\r\x1b[K", stderr);
  shown_percent_ = -1;
}

}  // namespace gclab::bench::hprof
