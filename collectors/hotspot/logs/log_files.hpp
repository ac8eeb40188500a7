// The files that one log may write or replace: the one that its flag names, and the numbered ones.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/collectors/hotspot/logs/log_clock.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab {
struct LogFlags;
}

namespace gclab::detail {

/// When a log goes on in a new file, and how many earlier ones are kept. The defaults are those of -Xlog.
struct LogRotation {
  enum class Scheme : std::uint8_t {
    kRename,    ///< NAME is written, and is renamed to NAME.N when a new heap or its size calls for another.
    kRestart,   ///< The same for a new heap, but a full file is emptied. JDK 8's, for one file.
    kNumbered,  ///< NAME.N.current is written, and is renamed to NAME.N when it is full. JDK 8's, for more.
  };

  Scheme scheme = Scheme::kRename;
  std::uint64_t numbers = 5;  ///< How many values N may take. With none, an earlier file is emptied.
  Bytes size = 20_MiB;        ///< At which a file is full. Zero means never.
};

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
