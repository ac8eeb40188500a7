// Wall and CPU time in consecutive laps.
#pragma once

#include <chrono>
#include <ctime>

namespace gclab::detail {

using Clock = std::chrono::steady_clock;

inline double seconds_between(Clock::time_point start, Clock::time_point end) {
  return std::chrono::duration<double>{end - start}.count();
}

/// Of the calling thread, or of the one whose clock it is.
double thread_cpu_seconds(clockid_t clock = CLOCK_THREAD_CPUTIME_ID);

struct Lap {
  double start_seconds;
  double seconds;
  double user_seconds;
  double system_seconds;
};

class Stopwatch {
 public:
  /// Starts the first lap. Laps give their start in seconds since `origin`.
  explicit Stopwatch(Clock::time_point origin) : origin_{origin}, last_{read()} {}

  double lap_start_seconds() const { return last_.wall; }
  Lap lap();

 private:
  struct Reading {
    double wall;
    double user;
    double system;
  };
  Reading read() const;

  Clock::time_point origin_;
  Reading last_;
};

}  // namespace gclab::detail
