#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <list>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <gclab/bench/conformance/isolation.hpp>

namespace gclab::bench::conformance {
namespace {

using detail::Clock;

constexpr std::size_t kKeptOutput = 8192;
constexpr int kWatchMilliseconds = 50;
/// Each hang costs a whole timeout, and a collector that has hung so often would do it in most cases.
constexpr std::size_t kMostHangs = 4;

double seconds_since(Clock::time_point start) { return detail::seconds_between(start, Clock::now()); }

[[noreturn]] void fail_to(const char* action) {
  throw std::system_error{errno, std::generic_category(), fmt::format("cannot {} for a case", action)};
}

CaseResult result_of(const Case& test, const Progress& progress, Clock::time_point start, Verdict verdict,
                     std::string reason) {
  return {.name = test.name,
          .verdict = verdict,
          .reason = std::move(reason),
          .seconds = seconds_since(start),
          .objects = progress.objects.total(),
          .collections = progress.collections.total(),
          .comparisons = progress.comparisons.total(),
          .missed_cycles =
              test.needs_cycles && progress.background_threads.total() > 0 && progress.phases.total() == 0};
}

std::optional<CaseResult> skipped(const Subject& subject, const Case& test) {
  if (!subject.skips(test)) return std::nullopt;
  return CaseResult{test.name, Verdict::kSkipped,
                    "the collector never reclaims, and " + test.needs_reclamation};
}

/// Memory that a child shares with its parent, which reads all but the heartbeat only once the child is gone.
struct Mailbox {
  enum class Ending : std::uint8_t { kNone, kPassed, kFailed, kRefused };

  Progress progress;
  Ending ending = Ending::kNone;
  std::array<char, 16384> message{};

  [[noreturn]] void close(Ending how, const std::string& text) {
    text.copy(message.data(), message.size() - 1);
    ending = how;
    std::fflush(nullptr);
    _exit(0);
  }
};

struct Unmap {
  void operator()(Mailbox* mailbox) const { munmap(mailbox, sizeof(Mailbox)); }
};

std::unique_ptr<Mailbox, Unmap> map_mailbox() {
  void* const memory =
      mmap(nullptr, sizeof(Mailbox), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) fail_to("map memory");
  return std::unique_ptr<Mailbox, Unmap>{new (memory) Mailbox};
}

// Noexcept, since an exception must not unwind into the copy of the parent's stack.
[[noreturn]] void be_child(const Subject& subject, const Case& test, Mailbox& mailbox, pid_t parent,
                           int output) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);  // It died before the request.
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  Witness witness{mailbox.progress,
                  [&](const std::string& report) { mailbox.close(Mailbox::Ending::kFailed, report); }};
  try {
    run_trial(subject, test, witness);
  } catch (const ConfigError& error) {
    mailbox.close(Mailbox::Ending::kRefused, error.what());
  }
  mailbox.close(Mailbox::Ending::kPassed, "");
}

class Child {
 public:
  Child(const Subject& subject, const Case& test) : test_{test} {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to("open a pipe");
    std::fflush(nullptr);  // Or the child would print it again.
    const pid_t parent = getpid();
    pid_ = fork();
    if (pid_ == 0) be_child(subject, test, *mailbox_, parent, ends[1]);
    if (pid_ < 0) fail_to("start a process");
    close(ends[1]);
    pipe_ = ends[0];
    fcntl(pipe_, F_SETFL, O_NONBLOCK);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    stop();
    close(pipe_);
  }

  const Case& test() const { return test_; }
  int pipe() const { return pipe_; }

  /// The result, once the child has ended or hung.
  std::optional<CaseResult> watch(double timeout_seconds) {
    read_output();
    if (int status = 0; waitpid(pid_, &status, WNOHANG) == pid_) {
      pid_ = 0;
      return judge(status);
    }
    if (silent_seconds() <= timeout_seconds) return std::nullopt;
    stop();
    return conclude(Verdict::kHung, fmt::format("no mutator made progress for {} seconds", timeout_seconds));
  }

 private:
  /// Takes a pipe's worth, so that a child that prints for ever is still watched.
  void read_output() {
    std::array<char, 65536> buffer;
    const ssize_t count = read(pipe_, buffer.data(), buffer.size());
    if (count > 0) output_.append(buffer.data(), count);
    if (output_.size() > kKeptOutput) output_.replace(0, output_.size() - kKeptOutput, "...");
  }

  double silent_seconds() {
    const std::uint64_t heartbeat = mailbox_->progress.heartbeat.total();
    // A long gap between two looks means that this process was suspended too, and does not count.
    const double gap = std::min(seconds_since(std::exchange(last_look_, Clock::now())), 1.0);
    silence_ = std::exchange(last_heartbeat_, heartbeat) == heartbeat ? silence_ + gap : 0;
    return silence_;
  }

  void stop() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(std::exchange(pid_, 0), nullptr, 0);
  }

  CaseResult judge(int status) {
    mailbox_->message.back() = '\0';  // A wild write may have reached it.
    const std::string message = mailbox_->message.data();
    if (mailbox_->ending == Mailbox::Ending::kRefused)
      throw ConfigError{fmt::format("case {}: {}", test_.name, message)};
    if (mailbox_->ending == Mailbox::Ending::kFailed) return conclude(Verdict::kFailed, message);
    if (WIFSIGNALED(status)) {
      return conclude(Verdict::kCrashed, fmt::format("the process was killed by signal {} ({})",
                                                     WTERMSIG(status), strsignal(WTERMSIG(status))));
    }
    if (mailbox_->ending == Mailbox::Ending::kPassed && WEXITSTATUS(status) == 0)
      return conclude(Verdict::kPassed, "");
    return conclude(Verdict::kCrashed, fmt::format("the process exited with status {}", WEXITSTATUS(status)));
  }

  CaseResult conclude(Verdict verdict, std::string reason) {
    read_output();
    CaseResult result = result_of(test_, mailbox_->progress, start_, verdict, std::move(reason));
    const bool only_echoes = output_ == fmt::format("gclab: {}\n", result.reason);  // As the verifier does.
    if (result.is_failure() && !only_echoes) result.output = output_;
    return result;
  }

  const Case& test_;
  std::unique_ptr<Mailbox, Unmap> mailbox_ = map_mailbox();
  pid_t pid_ = 0;
  int pipe_ = -1;
  std::string output_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_look_ = start_;
  std::uint64_t last_heartbeat_ = 0;
  double silence_ = 0;
};

/// Returns early when a child prints or ends.
void await_news(const std::list<Child>& children) {
  std::vector<pollfd> pipes;
  for (const Child& child : children) pipes.push_back({.fd = child.pipe(), .events = POLLIN});
  poll(pipes.data(), pipes.size(), kWatchMilliseconds);
  // A pipe closes a moment before its process can be waited for.
  if (std::ranges::any_of(pipes, [](const pollfd& pipe) { return pipe.revents == POLLHUP; }))
    poll(nullptr, 0, 1);
}

}  // namespace

std::vector<CaseResult> run_isolated(const Subject& subject, std::span<const Case> cases,
                                     const Isolation& isolation) {
  std::signal(SIGCHLD, SIG_DFL);  // If it is inherited as ignored, children leave no status.
  std::vector<CaseResult> results(cases.size());
  std::list<Child> children;
  std::size_t hangs = 0;
  for (std::size_t next = 0; next < cases.size() || !children.empty();) {
    for (; next < cases.size() && children.size() < isolation.jobs; ++next) {
      if (auto result = skipped(subject, cases[next])) {
        results[next] = std::move(*result);
      } else if (hangs >= kMostHangs) {
        results[next] = {cases[next].name, Verdict::kSkipped, fmt::format("{} cases have hung", hangs)};
      } else {
        children.emplace_back(subject, cases[next]);
      }
    }
    if (!children.empty()) await_news(children);
    for (auto child = children.begin(); child != children.end();) {
      std::optional<CaseResult> result = child->watch(isolation.timeout_seconds);
      if (result) {
        hangs += result->verdict == Verdict::kHung ? 1 : 0;
        results[&child->test() - cases.data()] = std::move(*result);
      }
      child = result ? children.erase(child) : std::next(child);
    }
  }
  return results;
}

std::vector<CaseResult> run_in_process(const Subject& subject, std::span<const Case> cases,
                                       FunctionRef<void(std::vector<CaseResult>)> report_and_exit) {
  std::vector<CaseResult> results;
  for (const Case& test : cases) {
    if (auto result = skipped(subject, test)) {
      results.push_back(std::move(*result));
      continue;
    }
    Progress progress;
    const Clock::time_point start = Clock::now();
    Witness witness{progress, [&](const std::string& report) {
                      results.push_back(result_of(test, progress, start, Verdict::kFailed, report));
                      report_and_exit(results);
                    }};
    run_trial(subject, test, witness);
    results.push_back(result_of(test, progress, start, Verdict::kPassed, ""));
  }
  return results;
}

}  // namespace gclab::bench::conformance
