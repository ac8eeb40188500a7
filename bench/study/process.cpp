#include <algorithm>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <system_error>

#include <gclab/bench/study/process.hpp>
#include <gclab/core/os/files.hpp>
#include <gclab/core/os/held_interrupts.hpp>

namespace gclab::bench::study {
namespace {

/// Waits for one of the held signals. An interrupt throws, and is pending again.
void await_signal(const sigset_t& signals, std::time_t seconds) {
  const timespec patience{.tv_sec = seconds};
  const int signal = sigtimedwait(&signals, nullptr, &patience);
  if (signal < 0 || signal == SIGCHLD) return;
  raise(signal);
  throw std::runtime_error{"interrupted"};
}

}  // namespace

Ended run_process(const std::vector<std::string>& command, const std::filesystem::path& output,
                  double timeout, bool (*withheld)(std::string_view)) {
  const File nothing{std::fopen("/dev/null", "re")};
  const File file{std::fopen(output.c_str(), "we")};
  // With room for its first block, the child can at least say that the disk is full.
  if (!file || !detail::is_writable(fileno(file.get())))
    throw std::system_error{errno, std::generic_category(), "cannot write " + output.string()};

  sigset_t awaited = detail::heeded_interrupts();
  sigaddset(&awaited, SIGCHLD);
  const detail::HeldInterrupts held{awaited};
  const auto start = std::chrono::steady_clock::now();
  Child child{command,
              {.input = nothing.get(),
               .output = file.get(),
               .errors = file.get(),
               .withheld = withheld,
               .folder = output.parent_path(),
               .timeout_seconds = timeout}};
  // A plug-in's thread may take the SIGCHLD, so each wait is short.
  while (!child.has_ended()) await_signal(awaited, 1);
  const Exit exit = child.wait();
  const std::chrono::duration<double> life = std::chrono::steady_clock::now() - start;

  // Whoever cancels a job signals its processes one by one. Give this one's signal time to come, so that a
  // cancellation is not recorded as a crash.
  const bool was_interrupted = std::ranges::count(detail::kInterrupts, exit.signal) > 0;
  await_signal(detail::heeded_interrupts(), was_interrupted ? 2 : 0);
  return {exit, exit.signal == SIGALRM, life.count()};
}

}  // namespace gclab::bench::study
