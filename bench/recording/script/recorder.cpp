#include <cerrno>
#include <chrono>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <gclab/bench/base/child.hpp>
#include <gclab/bench/base/open_file.hpp>
#include <gclab/bench/recording/script/recorder.hpp>
#include <gclab/bench/recording/script/scriptwriter.hpp>
#include <gclab/bench/run/run_result.hpp>
#include <gclab/core/os/held_interrupts.hpp>

namespace gclab::bench::recording {
namespace {

using Clock = std::chrono::steady_clock;
using Tell = FunctionRef<void(std::string_view)>;

constexpr std::chrono::seconds kProgressPeriod{10};

File open_draft(const std::filesystem::path& out) {
  std::error_code cause;
  if (exists(symlink_status(out, cause)))
    throw ConfigError{
        fmt::format("{} exists, and is left as it is; remove it, or give another --out", out.string())};
  if (cause != std::errc::no_such_file_or_directory) fail_to_write(out, cause.value());
  File draft{open_nameless(absolute(out).parent_path())};
  if (!draft) fail_to_write(out);
  return draft;
}

/// Returns its name, which is another if a file has taken `out` meanwhile. The summary is written last, so
/// even SIGKILL leaves nothing that passes for a recording.
std::filesystem::path publish(std::FILE* draft, const std::filesystem::path& out) {
  const detail::HeldInterrupts held;
  std::filesystem::path name = out;
  File file{std::fopen(name.c_str(), "wxe")};
  for (int number = 2; !file; ++number) {
    if (errno != EEXIST) fail_to_write(name);
    name.replace_filename(fmt::format("{}-{}{}", out.stem().string(), number, out.extension().string()));
    file.reset(std::fopen(name.c_str(), "wxe"));
  }
  std::rewind(draft);
  std::vector<char> chunk(1 << 20);
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), draft))
    std::fwrite(chunk.data(), 1, size, file.get());
  if (std::fflush(file.get()) == 0 && std::ferror(file.get()) == 0 && std::ferror(draft) == 0 &&
      (fdatasync(fileno(file.get())) == 0 || errno == EINVAL)) {
    return name;
  }
  const int cause = errno;
  unlink(name.c_str());
  fail_to_write(name, cause);
}

/// Returns the JVM's version once it has exited in order, and null if it ends in any other way.
std::optional<std::string> transcribe(std::FILE* pipe, Scriptwriter& writer, Tell tell) {
  Receiver receiver{pipe};
  std::string java;
  const Clock::time_point start = Clock::now();
  Clock::time_point told = start;
  for (Message message{}; receiver.transfer(message);) {
    if (message == Message::kJava) {
      receiver.transfer(java);
    } else if (Shape shape; message == Message::kShape && receiver.transfer(shape)) {
      writer.add(std::move(shape));
    } else if (std::string cause; message == Message::kFailure && receiver.transfer(cause)) {
      throw ConfigError{cause};
    } else if (Interval interval; message == Message::kInterval && receiver.transfer(interval)) {
      const bool is_last = interval.ending == Ending::kExit;
      writer.add(std::move(interval));
      if (is_last) return java;
      if (Clock::now() - told < kProgressPeriod) continue;
      told = Clock::now();
      tell(fmt::format("after {} s: {}", (told - start) / std::chrono::seconds{1},
                       writer.summary().describe_allocation()));
    }
  }
  return std::nullopt;
}

/// True if the recording is at `out`.
bool conclude(Scriptwriter& writer, std::FILE* draft, const std::filesystem::path& out,
              const std::string& java, int status, Tell tell) try {
  writer.finish(java, status);
  const std::filesystem::path name = publish(draft, out);
  if (name != out) tell(fmt::format("another file has taken the name {} meanwhile", out.string()));
  tell(fmt::format("recorded {} into {} ({})", writer.summary().describe_allocation(), name.string(),
                   rounded_size({file_size(name)})));
  tell("it has " + writer.summary().describe_resolution());
  if (status != 0)
    tell(fmt::format("the program ended with status {}; remove the file to record it again", status));
  return name == out;
} catch (const std::system_error& error) {
  tell(fmt::format("{}; nothing is recorded", error.what()));
  return false;
}

}  // namespace

Recorded record(const RecordingJob& job, Tell tell) {
  const File draft = open_draft(job.out);
  Scriptwriter writer{draft.get(), job.out};
  Pipe pipe;
  fcntl(fileno(pipe.reader.get()), F_SETPIPE_SZ, 1 << 20);  // Only so that the two sides take fewer turns.
  std::vector<std::string> command = job.command;
  command.insert(command.begin() + 1,
                 fmt::format("-agentpath:{}={},{}", job.agent.string(), fileno(pipe.writer.get()),
                             job.resolution.value_or(0_B).count));
  Child jvm{std::move(command), {.inherited = {pipe.writer.get()}}};
  pipe.writer.reset();
  tell(fmt::format("recording process {}", jvm.id()));

  std::optional<std::string> java;
  bool has_failed = false;
  try {
    java = transcribe(pipe.reader.get(), writer, tell);
  } catch (const std::exception& error) {
    if (writer.summary().snapshots == 0) throw;
    has_failed = true;
    tell(fmt::format("{}; the program runs on, and nothing is recorded", error.what()));
  }
  pipe.reader.reset();
  const Exit exit = jvm.wait();
  const int status = exit.signal != 0 ? 128 + exit.signal : exit.status;
  if (java) return {status, conclude(writer, draft.get(), job.out, *java, status, tell)};
  if (!has_failed) {
    tell(fmt::format(
        "the JVM ended with {} {}, so nothing is recorded", exit.description(),
        writer.summary().snapshots == 0 ? "before the program started" : "and did not shut down"));
  }
  return {status, false};
}

}  // namespace gclab::bench::recording
