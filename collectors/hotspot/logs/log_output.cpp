#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/draft_file.hpp>
#include <gclab/core/os/files.hpp>
#include <gclab/core/runtime/heap.hpp>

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

/// An earlier file keeps its blocks, so the next one needs others. If there are none, errno says why.
bool has_room_beside(const std::string& path) {
  int cause = 0;
  try {
    const DraftFile probe{path};
  } catch (const std::system_error& error) {
    cause = error.code().value();
  }
  errno = cause;
  return cause != ENOSPC && cause != EDQUOT;
}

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

LogOutput::LogOutput(LogFiles files, const HeapOptions& options, LogClock clock, Warnings& warnings)
    : files_{std::move(files)},
      clock_{clock},
      warnings_{warnings},
      on_failure_{options.on_log_failure},
      only_appends_{options.append_to_logs || files_.is_stream()} {
  // Opening these two by name would write at an offset of its own.
  if (files_.path() == kStandardOutput || files_.path() == kStandardError) {
    stream_ = files_.path() == kStandardOutput ? options.log : stderr;
    return;
  }
  const bool is_numbered = !only_appends_ && files_.rotation().scheme == LogRotation::Scheme::kNumbered;
  if (is_numbered) number_ = files_.next_number({}).value_or(LogFiles::Number{}).value;
  const bool keeps_earlier = !only_appends_ && files_.rotation().numbers > 0;
  if (open_file(is_numbered ? files_.current(*number_) : files_.path()) && is_writable(fileno(stream_)) &&
      (!keeps_earlier || !file_.get_deleter().unused_file.empty() || has_room_beside(path_)))
    return;
  const int error = errno;
  throw ConfigError{
      fmt::format("cannot write the GC log {}: {}; name a file in a folder that exists and is writable",
                  path_, reason_for(error))};
}

/// Appending and unbuffered: each event is one system call, which lands whole if heaps share the file.
bool LogOutput::open_file(const std::string& path) {
  path_ = path;
  written_ = 0_B;
  const std::string place = files_.place_of(path);
  file_ = {std::fopen(place.c_str(), "axe"), Close{place}};
  if (!file_) file_ = {std::fopen(place.c_str(), "ae"), Close{}};
  stream_ = file_.get();
  if (file_) std::setvbuf(stream_, nullptr, _IONBF, 0);
  return file_ != nullptr;
}

void LogOutput::Close::operator()(std::FILE* file) const {
  std::fclose(file);
  if (!unused_file.empty()) unlink(unused_file.c_str());
}

bool LogOutput::has_earlier_text() const {
  return stream_ != nullptr && lseek(fileno(stream_), 0, SEEK_END) > 0;
}

void LogOutput::begin() {
  file_.get_deleter().unused_file.clear();
  if (only_appends_) return;
  const LogRotation& rotation = files_.rotation();
  if (rotation.scheme == LogRotation::Scheme::kNumbered) {
    // The file before this one is where an earlier heap's log ended, and readers expect one that is current.
    const std::uint64_t last = (*number_ == 0 ? rotation.numbers : *number_) - 1;
    if (access(files_.numbered(last).c_str(), F_OK) != 0)
      std::rename(files_.current(last).c_str(), files_.numbered(last).c_str());
    begin_numbered_file();
  } else if (has_earlier_text()) {
    rotation.numbers == 0 ? empty_file() : rename_file();
  }
}

void LogOutput::write(std::string_view text) {
  if (stream_ == nullptr || text.empty()) return;
  const Bytes full = files_.rotation().size;
  if (!only_appends_ && full != 0_B && written_ >= full) rotate();
  put(text);
}

void LogOutput::rotate() {
  switch (files_.rotation().scheme) {
    case LogRotation::Scheme::kRename:
      return rename_file();
    case LogRotation::Scheme::kRestart:
      empty_file();
      return put(fmt::format("File  {} rotated at {}\n", path_, clock_.local_date_for_rotation()));
    case LogRotation::Scheme::kNumbered:
      break;
  }
  const std::string saved = files_.numbered(*number_);
  if (!move_file(saved)) return;
  put(fmt::format("{} GC log file has reached the maximum size. Saved as {}\n",
                  clock_.local_date_for_rotation(), saved));
  if (const auto next = files_.next_number(*number_ + 1)) number_ = next->value;
  begin_numbered_file();
  put(fmt::format("{} GC log file created {}\n", clock_.local_date_for_rotation(),
                  files_.numbered(*number_)));
}

void LogOutput::rename_file() {
  for (std::uint64_t tries = 0; tries <= files_.rotation().numbers; ++tries) {
    const std::optional<LogFiles::Number> number = files_.next_number(number_);
    if (!number) return stop_rotating(EISDIR);
    const std::string name = files_.numbered(number->value);
    // Another process may be setting the same file aside. An empty file claims the number.
    const std::filesystem::path place = files_.place_of(name);
    if (number->is_free && mknod(place.c_str(), S_IFREG | S_IRUSR, 0) != 0 && errno == EEXIST) continue;
    number_ = number->value + 1;
    const bool moved = move_file(name);
    if (std::error_code absent; number->is_free && file_size(place, absent) == 0) unlink(place.c_str());
    if (moved) go_on_in(files_.path());
    return;
  }
  stop_rotating(EEXIST);
}

void LogOutput::begin_numbered_file() {
  if (stream_ == nullptr) return;
  unlink(files_.place_of(files_.numbered(*number_)).c_str());
  unlink(files_.place_of(files_.current(*number_)).c_str());
  go_on_in(files_.current(*number_));
}

/// A file that somebody has removed needs no moving.
bool LogOutput::move_file(const std::string& to) {
  if (std::rename(files_.place_of(path_).c_str(), files_.place_of(to).c_str()) == 0 || errno == ENOENT)
    return true;
  stop_rotating(errno);
  return false;
}

/// The new file is no more public than the one before it.
void LogOutput::go_on_in(const std::string& path) {
  struct stat before {};
  const bool is_known = fstat(fileno(stream_), &before) == 0;
  if (!open_file(path)) return fail(errno);
  file_.get_deleter().unused_file.clear();
  if (is_known) fchmod(fileno(stream_), before.st_mode & ACCESSPERMS);
}

void LogOutput::empty_file() {
  written_ = 0_B;
  if (ftruncate(fileno(stream_), 0) != 0) fail(errno);
}

void LogOutput::stop_rotating(int error) {
  only_appends_ = true;
  warnings_.add(fmt::format("cannot rename the GC log {}: {}; the log goes on at the end of that file", path_,
                            reason_for(error)));
}

void LogOutput::put(std::string_view text) {
  if (stream_ == nullptr) return;
  written_ += Bytes{text.size()};
  if (std::fwrite(text.data(), 1, text.size(), stream_) != text.size() || std::fflush(stream_) != 0)
    fail(errno);
}

void LogOutput::fail(int error) {
  stream_ = nullptr;
  if (error == EPIPE && path_.empty()) return;  // Its reader, such as `head`, has seen enough.
  report_failed_write(on_failure_, fmt::format("cannot write the GC log{}{}: {}; the log is incomplete",
                                               path_.empty() ? "" : " ", path_, reason_for(error)));
}

}  // namespace gclab::detail
