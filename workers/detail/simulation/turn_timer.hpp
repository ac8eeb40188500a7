// Times a simulated worker's turns by the real clock. It leaves out its own readings, and any time for which
// another thread had the CPU: a millisecond of that would be the whole of a pause for a hundred workers.
#pragma once

#include <gclab/core/os/heap_clock.hpp>

namespace gclab::detail {

class TurnTimer {
 public:
  TurnTimer();

  /// Before the first turn on the calling thread.
  void attach() { checked_ = check(); }
  void start();
  /// Since then.
  double seconds();

 private:
  struct Check {
    Clock::time_point time;
    double cpu_seconds;
    long sleeps;
  };
  static Check check();

  double reading_seconds_;
  Check checked_{};
  Clock::time_point start_;
  double left_out_ = 0;
};

}  // namespace gclab::detail
