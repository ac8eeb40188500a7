#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gclab/bench/study/process.hpp>

namespace gclab::bench::study {
namespace {

/// The timer survives the exec, so the kernel ends a child that overruns, and nobody has to watch it.
[[noreturn]] void become(const std::vector<char*>& words, int output, const std::filesystem::path& folder,
                         double timeout, pid_t parent) {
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
  if (chdir(folder.c_str()) == 0) execvp(words[0], words.data());
  dprintf(STDERR_FILENO, "cannot start %s: %m\n", words[0]);
  _exit(127);
}

}  // namespace

Ended run_process(const std::vector<std::string>& command, const std::filesystem::path& output,
                  double timeout) {
  std::vector<std::string> copies = command;
  std::vector<char*> words(copies.size() + 1);
  std::ranges::transform(copies, words.begin(), [](std::string& word) { return word.data(); });
  const int file = open(output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error{errno, std::generic_category(), "cannot write " + output.string()};

  std::signal(SIGCHLD, SIG_DFL);  // If it were inherited as ignored, there would be no status to wait for.
  const auto start = std::chrono::steady_clock::now();
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) become(words, file, output.parent_path(), timeout, parent);
  close(file);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    throw std::system_error{errno, std::generic_category(), "cannot run " + command[0]};
  const std::chrono::duration<double> life = std::chrono::steady_clock::now() - start;

  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  // Whoever cancels a job signals its processes one by one. Give this one's signal time to come, so that a
  // cancellation is not recorded as a crash.
  if (signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
    std::this_thread::sleep_for(std::chrono::seconds{2});
  return {signal == SIGALRM, signal, WEXITSTATUS(status), life.count()};
}

}  // namespace gclab::bench::study
