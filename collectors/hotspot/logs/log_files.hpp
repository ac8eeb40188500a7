// The files that one log may write or replace: the one that its flag names, and the numbered ones.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/hotspot/logs/log_clock.hpp>
#include <gclab/collectors/hotspot/logs/log_rotation.hpp>
#include <gclab/core/base/api.hpp>

namespace gclab {
struct LogFlags;
}

namespace gclab::detail {

class GCLAB_API LogFiles {
 public:
  /// A pipe, a device and a descriptor such as /dev/fd/3 are streams, to which `rotation` does not apply.
  LogFiles(std::string path, LogRotation rotation);

  const std::string& path() const { return path_; }
  const LogRotation& rotation() const { return rotation_; }
  bool is_stream() const { return is_stream_; }

  /// Where one of the names is, though the process may have changed its folder since.
  std::filesystem::path place_of(const std::string& name) const { return folder_ / name; }

  std::string numbered(std::uint64_t number) const;
  /// Under Scheme::kNumbered, the name of that file while it is written.
  std::string current(std::uint64_t number) const { return numbered(number) + ".current"; }
  struct Number {
    std::uint64_t value;
    bool is_free;
  };
  /// The first that is free, going round from `first`, or else the first file's. Without `first`, the oldest
  /// file's: dates are trusted only for where to start. None if all name folders.
  std::optional<Number> next_number(std::optional<std::uint64_t> first) const;
  /// Throws ConfigError if `other`, which is such as "the input", is one of these files, be it there or not.
  void keep_from(std::string_view role, const std::string& other) const;

 private:
  bool rotates_into(const std::string& other) const;

  std::string path_;
  std::filesystem::path folder_;
  bool is_stream_;
  LogRotation rotation_;
};

/// One for each -Xlog output, and then one for the classic log if it is wanted.
GCLAB_API std::vector<LogFiles> files_of_logs(const LogFlags& flags, const LogClock& clock);

}  // namespace gclab::detail
