// Turns the time of an event, in seconds since the heap was made, into what logs print. No locale applies.
#pragma once

#include <chrono>
#include <string>

#include <gclab/core/os/stopwatch.hpp>

namespace gclab::detail {

class LogClock {
 public:
  /// As of a heap that is made now.
  LogClock() = default;
  explicit LogClock(const HeapClock& clock) : born_{clock.born()}, clock_{&clock} {}

  double now() const { return clock_ != nullptr ? clock_->seconds() : seconds_between(born_, Clock::now()); }

  /// What a log says with each pause, unless its times are real.
  const char* caveat() const {
    return clock_ != nullptr && clock_->is_simulated() ? "Times are a prediction: the workers are simulated"
                                                       : nullptr;
  }
  Clock::time_point steady_time(double seconds) const;
  /// Follows a system clock that is set during the run. Short of that, a later time is never an earlier date.
  std::chrono::system_clock::time_point system_time(double seconds) const;

  /// Such as "2026-12-25T16:40:48.923+0100".
  std::string local_date(double seconds) const;
  std::string utc_date(double seconds) const;
  /// Such as "2026-12-25 16:40:48".
  std::string local_date_for_rotation() const;
  /// Such as "2026-12-25_16-40-48".
  std::string start_for_file_name() const;

 private:
  Clock::time_point born_ = Clock::now();
  const HeapClock* clock_ = nullptr;
  /// The same moment by the system's clock, as far as it is known. So a copy is for one thread at a time.
  mutable std::chrono::system_clock::time_point birth_date_;
};

}  // namespace gclab::detail
