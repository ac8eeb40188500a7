#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <unistd.h>

#include <gclab/core/detail/log/log_output.hpp>
#include <gclab/core/detail/writable.hpp>
#include <gclab/core/errors.hpp>
#include <gclab/core/heap.hpp>

namespace gclab::detail {
namespace {

/// As in HotSpot, a % in a folder's name is just a character.
std::size_t start_of_name(std::string_view path) { return path.rfind('/') + 1; }

bool replace_mark(std::string& path, std::string_view mark, std::string_view text) {
  const std::size_t at = path.find(mark, start_of_name(path));
  if (at == std::string::npos) return false;
  path.replace(at, mark.size(), text);
  return true;
}

std::string reason_for(int error) { return std::generic_category().message(error); }

}  // namespace

void check_file_pattern(std::string_view argument, std::string_view pattern) {
  std::string rest{pattern};
  replace_mark(rest, "%p", "-");
  replace_mark(rest, "%t", "-");
  if (rest.find('%', start_of_name(rest)) == std::string::npos) return;
  throw ConfigError{fmt::format(
      "Invalid file name in {}\nA % may stand only in %p (the process) and %t (the time), once each.",
      argument)};
}

std::string expand_file_pattern(std::string_view pattern, std::string_view pid_prefix,
                                const LogClock& clock) {
  std::string path{pattern};
  replace_mark(path, "%p", fmt::format("{}{}", pid_prefix, getpid()));
  replace_mark(path, "%t", clock.start_for_file_name());
  return path;
}

void report_failed_write(const std::function<void(std::string_view)>& listener, std::string_view message) {
  if (listener) {
    listener(message);
  } else {
    std::fputs(fmt::format("gclab: {}\n", message).c_str(), stderr);
  }
}

LogOutput::LogOutput(const std::string& path, const HeapOptions& options)
    : on_failure_{options.on_log_failure} {
  // Opening these two by name would empty a file behind them, and write at an offset of its own.
  if (path == kStandardOutput) {
    stream_ = options.log;
  } else if (path == kStandardError) {
    stream_ = stderr;
  } else {
    name_ = " " + path;
    open_file(path);
    stream_ = file_.get();
  }
}

/// Appending and unbuffered: each event is one system call, which lands whole if logs share the file.
void LogOutput::open_file(const std::string& path) {
  file_ = {std::fopen(path.c_str(), "axe"), Close{path}};
  if (!file_) file_ = {std::fopen(path.c_str(), "ae"), Close{}};
  if (!file_ || !is_writable(fileno(file_.get()))) {
    const int error = errno;
    throw ConfigError{
        fmt::format("cannot write the GC log {}: {}; name a file in a folder that exists and is writable",
                    path, reason_for(error))};
  }
  std::setvbuf(file_.get(), nullptr, _IONBF, 0);
}

void LogOutput::Close::operator()(std::FILE* file) const {
  std::fclose(file);
  if (!unused_file.empty()) unlink(unused_file.c_str());
}

void LogOutput::begin() {
  if (!file_) return;
  file_.get_deleter().unused_file.clear();
  // A pipe or a device has nothing to empty.
  if (ftruncate(fileno(stream_), 0) != 0 && errno != EINVAL) fail(errno);
}

void LogOutput::write(std::string_view text) {
  if (stream_ == nullptr || text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size() || std::fflush(stream_) != 0)
    fail(errno);
}

void LogOutput::fail(int error) {
  stream_ = nullptr;
  if (error == EPIPE && !file_) return;  // Its reader, such as `head`, has seen enough.
  report_failed_write(on_failure_, fmt::format("cannot write the GC log{}: {}; the log is incomplete", name_,
                                               reason_for(error)));
}

}  // namespace gclab::detail
