// An OutOfMemoryError may end one thread and leave the status at 0, and a program may exit with any status of
// its own. So the JVM is told to exit at the first such error, and to copy its last words to a file.
#include <chrono>
#include <system_error>

#include <fmt/format.h>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/words.hpp>
#include <gclab/bench/jvm/log_file.hpp>
#include <gclab/bench/jvm/logs/log_reader.hpp>
#include <gclab/bench/jvm/program.hpp>
#include <gclab/bench/jvm/transcript.hpp>

namespace gclab::bench::jvm {
namespace {

std::vector<std::string> program_command(const JvmJob& job, const ProgramLine& line, const LogFile& log,
                                         std::FILE* messages) {
  std::vector<std::string> words = job.options.command(job.jdk);
  append(words, log.options());
  append(words, {"-XX:+ExitOnOutOfMemoryError", "-XX:-CrashOnOutOfMemoryError", "-XX:+LogVMOutput",
                 "-XX:LogFile=" + inherited_name(messages)});
  append(words, line.rest);
  return words;
}

/// On the clock of System.nanoTime.
double monotonic_seconds() {
  return std::chrono::duration<double>{std::chrono::steady_clock::now().time_since_epoch()}.count();
}

Measurement measurement_of(const rusage& usage, double wall_seconds) {
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  return {.wall_seconds = wall_seconds,
          .cpu_seconds = seconds(usage.ru_utime) + seconds(usage.ru_stime),
          .page_faults = usage.ru_minflt + usage.ru_majflt,
          .peak_rss = 1_KiB * static_cast<std::size_t>(usage.ru_maxrss),
          .hardware = {.refusal = "a real program's threads are not followed"}};
}

Outcome outcome_of(const Exit& exit, std::string_view messages) {
  if (exit.succeeded()) return std::nullopt;
  std::string_view shortage = after(messages, "Terminating due to java.lang.OutOfMemoryError: ");
  shortage = shortage.substr(0, shortage.find('\n'));
  if (exit.status != kOutOfMemoryStatus || shortage.empty())
    throw ConfigError{"the program ended with " + exit.description()};
  if (shortage.starts_with("Java heap space")) return Shortage::kHeap;
  if (shortage.starts_with("GC overhead")) return Shortage::kOverheadLimit;
  throw ConfigError{fmt::format(
      "the program ended with an OutOfMemoryError that no larger heap would prevent: {}", shortage)};
}

}  // namespace

JvmRun run_program(const JvmJob& job, const ProgramLine& line, std::FILE* output) {
  const LogFile log{job.jdk, job.options, job.settings};
  const File messages{std::tmpfile()};
  if (!messages) throw std::system_error{errno, std::generic_category(), "cannot write the JVM's messages"};
  JvmRun run{.command = program_command(job, line, log, messages.get())};

  const double start = monotonic_seconds();
  Child jvm{run.command,
            {.output = output,
             .inherited = {log.file(), messages.get()},
             .withheld = holds_jvm_options,
             .folder = line.folder}};
  const Exit exit = jvm.wait();
  run.result.measurement = measurement_of(exit.usage, monotonic_seconds() - start);
  log.pass_on(output);
  run.result.outcome = outcome_of(exit, read_text(inherited_name(messages.get())));
  run.window_start_seconds = job.jdk.feature > 8 ? start : 0;  // JDK 8 stamps its log with its uptime.
  run.log = log.events(*run.window_start_seconds, run.result.measurement.wall_seconds);
  return run;
}

}  // namespace gclab::bench::jvm
