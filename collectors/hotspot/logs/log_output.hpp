// Where logs go: a stream of the process, or a file that may rotate.
//
// Invariant: the text of one write() is never mixed with another's nor split between files, and the first
// failure is reported. Until begin(), earlier files are untouched.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <gclab/collectors/hotspot/logs/log_files.hpp>
#include <gclab/core/base/warnings.hpp>

namespace gclab {
struct HeapOptions;
}

namespace gclab::detail {

inline constexpr std::string_view kStandardOutput = "/dev/stdout";
inline constexpr std::string_view kStandardError = "/dev/stderr";

/// Throws ConfigError unless the file's name holds no % but one %p and one %t.
void check_file_pattern(std::string_view argument, std::string_view pattern);

/// Replaces %p with `pid_prefix` and the process's id, and %t with the heap's starting time.
GCLAB_API std::string expand_file_pattern(std::string_view pattern, std::string_view pid_prefix,
                                          const LogClock& clock);

/// To the embedder's HeapOptions::on_log_failure, or else to standard error.
void report_failed_write(const std::function<void(std::string_view)>& listener, std::string_view message);

class LogOutput {
 public:
  /// kStandardOutput stands for HeapOptions::log. Throws ConfigError if a file cannot be written.
  LogOutput(LogFiles files, const HeapOptions& options, LogClock clock, Warnings& warnings);

  const LogFiles& files() const { return files_; }
  bool has_earlier_text() const;

  /// Sets an earlier file aside, and may be repeated until the first write. Without this call, a file that
  /// the constructor made is removed again.
  void begin();

  /// Does nothing once a write has failed, so that a log may end early but has no holes.
  void write(std::string_view text);

 private:
  struct Close {
    void operator()(std::FILE* file) const;
    std::string unused_file;
  };

  bool open_file(const std::string& path);
  void rotate();
  void rename_file();
  void begin_numbered_file();
  bool move_file(const std::string& to);
  void go_on_in(const std::string& path);
  void empty_file();
  void stop_rotating(int error);
  void put(std::string_view text);
  void fail(int error);

  LogFiles files_;
  LogClock clock_;
  Warnings& warnings_;
  std::function<void(std::string_view)> on_failure_;

  std::string path_;  ///< Of the open file.
  std::unique_ptr<std::FILE, Close> file_;
  std::FILE* stream_ = nullptr;
  bool only_appends_;
  Bytes written_;
  /// Of the open file, if it has one. Else the one after the last that this log took.
  std::optional<std::uint64_t> number_;
};

}  // namespace gclab::detail
