#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include <gclab/collectors/hotspot/logs/classic_log.hpp>
#include <gclab/collectors/hotspot/logs/log_files.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/files.hpp>

namespace gclab::detail {
namespace {

namespace fs = std::filesystem;
using Scheme = LogRotation::Scheme;

bool names_a_stream(const fs::path& path) {
  std::error_code reported_on_opening;
  const fs::file_status status = fs::status(path, reported_on_opening);
  return path == kStandardOutput || path == kStandardError ||
         (fs::exists(status) && (!fs::is_regular_file(status) || leads_to_a_descriptor(path)));
}

/// JDK 8 empties an earlier file. Later JDKs take -Xloggc for -Xlog and so keep it, as this does.
LogRotation classic_rotation(const LogFlags& flags) {
  if (!flags.rotates()) return {.size = 0_B};
  const Bytes size = *flags.file_size == 0_B ? 0_B : std::max(*flags.file_size, LogFlags::kLeastFileSize);
  if (*flags.file_count == 1) return {.scheme = Scheme::kRestart, .size = size};
  return {Scheme::kNumbered, *flags.file_count, size};
}

}  // namespace

LogFiles::LogFiles(std::string path, LogRotation rotation)
    : path_{std::move(path)},
      is_stream_{names_a_stream(path_)},
      rotation_{is_stream_ || rotation.numbers == 0 ? LogRotation{.numbers = 0, .size = 0_B} : rotation} {
  std::error_code reported_on_opening;
  folder_ = fs::current_path(reported_on_opening);
}

std::string LogFiles::numbered(std::uint64_t number) const {
  const std::size_t digits =
      rotation_.scheme == Scheme::kNumbered ? 1 : std::to_string(rotation_.numbers - 1).size();
  return fmt::format("{}.{:0{}}", path_, number, digits);
}

std::optional<LogFiles::Number> LogFiles::next_number(std::optional<std::uint64_t> first) const {
  std::optional<Number> oldest;
  auto oldest_time = fs::file_time_type::max();
  for (std::uint64_t step = 0; step < rotation_.numbers; ++step) {
    const std::uint64_t number = (first.value_or(0) + step) % rotation_.numbers;
    std::vector names{place_of(numbered(number))};
    if (rotation_.scheme == Scheme::kNumbered) names.push_back(place_of(current(number)));
    std::optional<fs::file_time_type> written;
    for (const fs::path& name : names) {
      std::error_code absent;
      if (!fs::exists(fs::symlink_status(name, absent))) continue;
      const auto time =
          fs::is_regular_file(name, absent) ? fs::last_write_time(name, absent) : fs::file_time_type::max();
      written = std::max(written.value_or(time), time);
    }
    if (!written) return Number{number, true};
    if (*written < oldest_time && !(first && oldest)) {
      oldest = Number{number, false};
      oldest_time = *written;
    }
  }
  return oldest;
}

void LogFiles::keep_from(std::string_view role, const std::string& other) const {
  const bool is_named = !is_stream_ && is_same_file(path_, other);
  if (!is_named && !rotates_into(other)) return;
  throw ConfigError{fmt::format("{} is both {} and {}; give each a file of its own", is_named ? path_ : other,
                                is_named ? "a GC log" : "a rotated file of the GC log " + path_, role)};
}

bool LogFiles::rotates_into(const std::string& other) const {
  std::error_code reported_on_opening;
  for (fs::path name : {fs::path{other}, fs::weakly_canonical(other, reported_on_opening)}) {
    const bool is_current = rotation_.scheme == Scheme::kNumbered && name.extension() == ".current";
    if (is_current) name.replace_extension();
    const std::string digits = name.extension().string().erase(0, 1);
    std::uint64_t number = rotation_.numbers;
    std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), number);
    if (number < rotation_.numbers && is_same_file(is_current ? current(number) : numbered(number), other))
      return true;
  }
  return false;
}

std::vector<LogFiles> files_of_logs(const LogFlags& flags, const LogClock& clock) {
  std::vector<LogFiles> logs;
  logs.reserve(flags.unified.size() + 1);
  for (const XlogOutput& output : flags.unified)
    logs.emplace_back(expand_file_pattern(output.path, "", clock), output.rotation);
  if (ClassicLog::is_wanted(flags)) {
    logs.emplace_back(
        flags.file.empty() ? std::string{kStandardOutput} : expand_file_pattern(flags.file, "pid", clock),
        classic_rotation(flags));
  }
  return logs;
}

}  // namespace gclab::detail
