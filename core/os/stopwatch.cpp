#include <ctime>
#include <utility>

#include <sys/resource.h>

#include <gclab/core/os/stopwatch.hpp>

namespace gclab::detail {

double thread_cpu_seconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

Lap Stopwatch::lap() {
  const Reading start = std::exchange(last_, read());
  return {start.wall, last_.wall - start.wall, last_.user - start.user, last_.system - start.system};
}

Stopwatch::Reading Stopwatch::read() const {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return {clock_->seconds(), seconds(usage.ru_utime), seconds(usage.ru_stime)};
}

}  // namespace gclab::detail
