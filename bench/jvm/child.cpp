#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <string_view>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gclab/bench/jvm/child.hpp>

namespace gclab::bench::jvm {
namespace {

std::vector<char*> environment_without_options() {
  constexpr std::array kWithheld{"JAVA_TOOL_OPTIONS=", "_JAVA_OPTIONS=", "JDK_JAVA_OPTIONS="};
  std::vector<char*> kept;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (std::ranges::none_of(kWithheld, [&](const char* name) { return text.starts_with(name); }))
      kept.push_back(*entry);
  }
  kept.push_back(nullptr);
  return kept;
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

std::string Exit::description() const {
  return signal != 0 ? fmt::format("signal {} ({})", signal, strsignal(signal))
                     : fmt::format("status {}", status);
}

Child::Child(std::vector<std::string> command, std::FILE* output, std::FILE* errors,
             const std::vector<std::FILE*>& inherited) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const std::vector<char*> environment = environment_without_options();
  std::signal(SIGCHLD, SIG_DFL);  // If it were inherited as ignored, there would be no status to wait for.
  const pid_t parent = getpid();
  id_ = fork();
  if (id_ < 0) throw std::system_error{errno, std::generic_category(), "cannot run " + command[0]};
  if (id_ > 0) return;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  dup2(fileno(output), STDOUT_FILENO);
  dup2(fileno(errors), STDERR_FILENO);
  for (std::FILE* const file : inherited) fcntl(fileno(file), F_SETFD, 0);
  execvpe(words[0], words.data(), environment.data());
  dprintf(STDERR_FILENO, "cannot start %s: %m\n", words[0]);
  _exit(127);
}

Child::~Child() {
  if (id_ > 0 && kill(id_, SIGKILL) == 0) wait();
}

Exit Child::wait() {
  int status = 0;
  const pid_t child = std::exchange(id_, 0);
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? Exit{.signal = WTERMSIG(status)} : Exit{.status = WEXITSTATUS(status)};
}

Transcript transcript_of(const std::vector<std::string>& command) {
  Pipe pipe;
  Child child{command, pipe.writer.get(), pipe.writer.get()};
  pipe.writer.reset();
  Transcript transcript;
  for (std::string line; read_line(pipe.reader.get(), line);) {
    if (!line.empty()) transcript.lines.push_back(line);
  }
  transcript.exit = child.wait();
  return transcript;
}

bool read_line(std::FILE* file, std::string& line) {
  line.clear();
  int letter = 0;
  while ((letter = getc_unlocked(file)) != EOF && letter != '\n') line += static_cast<char>(letter);
  return letter != EOF || !line.empty();
}

}  // namespace gclab::bench::jvm
