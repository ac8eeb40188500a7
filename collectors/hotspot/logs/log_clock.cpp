#include <algorithm>
#include <cstdlib>
#include <ctime>

#include <fmt/chrono.h>

#include <gclab/collectors/hotspot/logs/log_clock.hpp>

namespace gclab::detail {
namespace {

using std::chrono::system_clock;
/// localtime_r or gmtime_r.
using Calendar = std::tm* (*)(const std::time_t*, std::tm*);

std::tm fields_of(system_clock::time_point time, Calendar calendar) {
  const std::time_t seconds = system_clock::to_time_t(time);
  std::tm fields{};
  calendar(&seconds, &fields);
  return fields;
}

std::string date_of(system_clock::time_point time, Calendar calendar) {
  const std::tm fields = fields_of(time, calendar);
  const auto milliseconds = time.time_since_epoch() / std::chrono::milliseconds{1} % 1000;
  const long offset_minutes = std::labs(fields.tm_gmtoff) / 60;
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}{}{:02}{:02}", fields, milliseconds,
                     fields.tm_gmtoff < 0 ? '-' : '+', offset_minutes / 60, offset_minutes % 60);
}

}  // namespace

Clock::time_point LogClock::steady_time(double seconds) const {
  return born_ + std::chrono::round<Clock::duration>(std::chrono::duration<double>{seconds});
}

system_clock::time_point LogClock::system_time(double seconds) const {
  // The thread may lose its CPU between two readings, so they give only bounds on the date of birth.
  const auto since_birth = [this](Clock::time_point time) {
    return std::chrono::duration_cast<system_clock::duration>(time - born_);
  };
  const system_clock::duration least_age = since_birth(Clock::now());
  const system_clock::time_point present = system_clock::now();
  const system_clock::duration greatest_age = since_birth(Clock::now());
  birth_date_ = std::clamp(birth_date_, present - greatest_age, present - least_age);
  return birth_date_ + since_birth(steady_time(seconds));
}

std::string LogClock::local_date(double seconds) const { return date_of(system_time(seconds), localtime_r); }

std::string LogClock::utc_date(double seconds) const { return date_of(system_time(seconds), gmtime_r); }

std::string LogClock::local_date_for_rotation() const {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fields_of(system_time(now()), localtime_r));
}

std::string LogClock::start_for_file_name() const {
  return fmt::format("{:%Y-%m-%d_%H-%M-%S}", fields_of(system_time(0), localtime_r));
}

}  // namespace gclab::detail
