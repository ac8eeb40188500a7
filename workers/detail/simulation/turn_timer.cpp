#include <algorithm>
#include <array>
#include <utility>

#include <sys/resource.h>

#include <gclab/core/os/stopwatch.hpp>
#include <gclab/workers/detail/simulation/turn_timer.hpp>

namespace gclab::detail {
namespace {

/// Asking the kernel takes a while. So it is asked only after a turn this long, and this often.
constexpr std::chrono::microseconds kLongTurn{50};

}  // namespace

TurnTimer::TurnTimer() {
  std::array<double, 101> readings{};
  for (double& reading : readings) {
    const Clock::time_point start = Clock::now();
    reading = seconds_between(start, Clock::now());
  }
  std::ranges::sort(readings);
  reading_seconds_ = readings[readings.size() / 2];
}

TurnTimer::Check TurnTimer::check() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  const double cpu_seconds = thread_cpu_seconds();
  return {Clock::now(), cpu_seconds, usage.ru_nvcsw};
}

void TurnTimer::start() {
  left_out_ = 0;
  start_ = Clock::now();
  if (start_ - checked_.time < kLongTurn) return;
  checked_ = check();
  start_ = checked_.time;
}

double TurnTimer::seconds() {
  Clock::time_point now = Clock::now();
  left_out_ += reading_seconds_;
  if (now - std::max(start_, checked_.time) > kLongTurn) {
    const Check last = std::exchange(checked_, check());
    // A worker that sleeps would do so on a CPU of its own too.
    const double displaced =
        seconds_between(last.time, checked_.time) - (checked_.cpu_seconds - last.cpu_seconds);
    left_out_ +=
        std::max(seconds_between(now, checked_.time), checked_.sleeps == last.sleeps ? displaced : 0);
    now = checked_.time;
  }
  return std::max(0.0, seconds_between(start_, now) - left_out_);
}

}  // namespace gclab::detail
