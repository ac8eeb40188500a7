#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <stdexcept>
#include <system_error>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gclab/bench/study/process.hpp>
#include <gclab/core/os/files.hpp>
#include <gclab/core/os/held_interrupts.hpp>

namespace gclab::bench::study {
namespace {

/// The timer survives the exec, so the kernel ends a child that overruns, and nobody has to watch it.
[[noreturn]] void become(const std::vector<char*>& words, const std::vector<char*>& environment, int output,
                         const std::filesystem::path& folder, double timeout, pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  const std::int64_t microseconds = std::llround(timeout * 1e6);
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  if (chdir(folder.c_str()) == 0) execvpe(words[0], words.data(), environment.data());
  dprintf(STDERR_FILENO, "cannot start %s: %m\n", words[0]);
  _exit(127);
}

/// Waits for one of the held signals. An interrupt ends the child, if there is one, and is pending again.
void await_signal(const sigset_t& signals, std::time_t seconds, pid_t child) {
  const timespec patience{.tv_sec = seconds};
  const int signal = sigtimedwait(&signals, nullptr, &patience);
  if (signal < 0 || signal == SIGCHLD) return;
  if (child != 0 && kill(child, SIGKILL) == 0) waitpid(child, nullptr, 0);
  raise(signal);
  throw std::runtime_error{"interrupted"};
}

}  // namespace

Ended run_process(const std::vector<std::string>& command, const std::filesystem::path& output,
                  double timeout, bool (*withheld)(std::string_view)) {
  std::vector<std::string> copies = command;
  std::vector<char*> words(copies.size() + 1);
  std::ranges::transform(copies, words.begin(), [](std::string& word) { return word.data(); });
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (withheld == nullptr || !withheld(*entry)) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  const int file = open(output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  // With room for its first block, the child can at least say that the disk is full.
  if (file < 0 || !detail::is_writable(file))
    throw std::system_error{errno, std::generic_category(), "cannot write " + output.string()};

  std::signal(SIGCHLD, SIG_DFL);  // If it were inherited as ignored, there would be no status to wait for.
  sigset_t awaited = detail::heeded_interrupts();
  sigaddset(&awaited, SIGCHLD);
  const detail::HeldInterrupts held{awaited};
  const auto start = std::chrono::steady_clock::now();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) become(words, environment, file, output.parent_path(), timeout, parent);
  close(file);
  int status = 0;
  pid_t ended = child;
  // A plug-in's thread may take the SIGCHLD, so each wait is short.
  while (child > 0 && (ended = waitpid(child, &status, WNOHANG)) == 0) await_signal(awaited, 1, child);
  if (ended < 0) throw std::system_error{errno, std::generic_category(), "cannot run " + command[0]};
  const std::chrono::duration<double> life = std::chrono::steady_clock::now() - start;

  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // Whoever cancels a job signals its processes one by one. Give this one's signal time to come, so that a
  // cancellation is not recorded as a crash.
  const bool was_interrupted = std::ranges::count(detail::kInterrupts, signal) > 0;
  await_signal(detail::heeded_interrupts(), was_interrupted ? 2 : 0, 0);
  return {signal == SIGALRM, signal, WEXITSTATUS(status), life.count()};
}

}  // namespace gclab::bench::study
