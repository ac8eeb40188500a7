// Wall and CPU time in consecutive laps.
#pragma once

#include <ctime>

#include <gclab/core/os/heap_clock.hpp>

namespace gclab::detail {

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
  /// Starts the first lap.
  explicit Stopwatch(const HeapClock& clock) : clock_{&clock}, last_{read()} {}

  double lap_start_seconds() const { return last_.wall; }
  Lap lap();

 private:
  struct Reading {
    double wall;
    double user;
    double system;
  };
  Reading read() const;

  const HeapClock* clock_;
  Reading last_;
};

}  // namespace gclab::detail
