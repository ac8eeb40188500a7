// Where one log goes: a stream of the process, or a file of its own.
//
// Invariant: the text of one write() is never mixed with another's, and the first failure is reported. Until
// begin(), an earlier file is untouched.
#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <gclab/core/detail/log/log_clock.hpp>

namespace gclab {
struct HeapOptions;
}

namespace gclab::detail {

inline constexpr std::string_view kStandardOutput = "/dev/stdout";
inline constexpr std::string_view kStandardError = "/dev/stderr";

/// Throws ConfigError unless the file's name holds no % but one %p and one %t.
void check_file_pattern(std::string_view argument, std::string_view pattern);

/// Replaces %p with `pid_prefix` and the process's id, and %t with the heap's starting time.
std::string expand_file_pattern(std::string_view pattern, std::string_view pid_prefix, const LogClock& clock);

/// To the embedder's HeapOptions::on_log_failure, or else to standard error.
void report_failed_write(const std::function<void(std::string_view)>& listener, std::string_view message);

class LogOutput {
 public:
  /// kStandardOutput stands for HeapOptions::log. Throws ConfigError if a file cannot be written.
  LogOutput(const std::string& path, const HeapOptions& options);

  /// Empties a file. Without this call, a file that the constructor made is removed again.
  void begin();

  /// Does nothing once a write has failed, so that a log may end early but has no holes.
  void write(std::string_view text);

 private:
  struct Close {
    void operator()(std::FILE* file) const;
    std::string unused_file;
  };

  void open_file(const std::string& path);
  void fail(int error);

  std::string name_;
  std::unique_ptr<std::FILE, Close> file_;
  std::FILE* stream_ = nullptr;
  std::function<void(std::string_view)> on_failure_;
};

}  // namespace gclab::detail
