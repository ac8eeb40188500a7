#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gclab/bench/base/child.hpp>

namespace gclab::bench {
namespace {

std::vector<char*> environment_without(bool (*withheld)(std::string_view)) {
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (withheld == nullptr || !withheld(*entry)) kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
}

/// The timer survives the exec, so the kernel ends a child that overruns, and nobody has to watch it.
void reset_signals(double timeout_seconds) {
  for (const int signal : {SIGPIPE, SIGXFSZ, SIGALRM}) std::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  const std::int64_t microseconds = std::llround(timeout_seconds * 1e6);
  const itimerval timer{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void hand_over_files(const Surroundings& surroundings) {
  if (surroundings.input != nullptr) dup2(fileno(surroundings.input), STDIN_FILENO);
  if (surroundings.output != nullptr) dup2(fileno(surroundings.output), STDOUT_FILENO);
  if (surroundings.errors != nullptr) dup2(fileno(surroundings.errors), STDERR_FILENO);
  for (std::FILE* const file : surroundings.inherited) fcntl(fileno(file), F_SETFD, 0);
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error{errno, std::generic_category(), "cannot make a pipe"};
  reader.reset(fdopen(ends[0], "r"));
  writer.reset(fdopen(ends[1], "w"));
}

std::string inherited_name(std::FILE* file) { return fmt::format("/proc/self/fd/{}", fileno(file)); }

bool read_line(std::FILE* file, std::string& line) {
  line.clear();
  int letter = 0;
  while ((letter = getc_unlocked(file)) != EOF && letter != '\n') line += static_cast<char>(letter);
  return letter != EOF || !line.empty();
}

std::string Exit::description() const {
  return signal != 0 ? fmt::format("signal {} ({})", signal, strsignal(signal))
                     : fmt::format("status {}", status);
}

Child::Child(std::vector<std::string> command, const Surroundings& surroundings) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const std::vector<char*> environment = environment_without(surroundings.withheld);
  std::signal(SIGCHLD, SIG_DFL);  // If it were inherited as ignored, there would be no status to wait for.
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error{errno, std::generic_category(), "cannot run " + command[0]};
  if (id_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  reset_signals(surroundings.timeout_seconds);
  hand_over_files(surroundings);
  if (surroundings.folder.empty() || chdir(surroundings.folder.c_str()) == 0)
    execvpe(words[0], words.data(), environment.data());
  dprintf(STDERR_FILENO, "cannot start %s: %m\n", words[0]);
  _exit(127);
}

Child::~Child() {
  if (id_ > 0 && kill(id_, SIGKILL) == 0) wait();
}

bool Child::has_ended() const {
  siginfo_t news{};
  return waitid(P_PID, static_cast<id_t>(id_), &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid != 0;
}

Exit Child::wait() {
  int status = 0;
  rusage usage{};
  const pid_t child = std::exchange(id_, 0);
  while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR) continue;
  if (WIFSIGNALED(status)) return {.signal = WTERMSIG(status), .usage = usage};
  return {.status = WEXITSTATUS(status), .usage = usage};
}

}  // namespace gclab::bench
