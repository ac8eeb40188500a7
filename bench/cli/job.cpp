#include <cstdlib>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/job.hpp>
#include <gclab/core/flags/log_flags.hpp>

namespace gclab::bench {
namespace {

namespace fs = std::filesystem;

class ExitOnBrokenHeap final : public EventSink {
  // The heap has printed the message. Its threads are stopped in mid-pause, so nothing may be destroyed.
  void on_verification_failure(std::string_view /*message*/) override {
    std::_Exit(static_cast<int>(ExitStatus::kCheckFailed));
  }
};

/// Devices and pipes can be shared.
bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code reported_on_opening;
  if (fs::exists(one, reported_on_opening)) {
    return fs::is_regular_file(one, reported_on_opening) && fs::equivalent(one, other, reported_on_opening);
  }
  return fs::weakly_canonical(fs::absolute(one), reported_on_opening) ==
         fs::weakly_canonical(fs::absolute(other), reported_on_opening);
}

void refuse_overwriting(const Invocation& invocation, const std::optional<std::string>& input) {
  const auto keep_apart = [](const std::optional<std::string>& one, std::string_view role,
                             const std::optional<std::string>& other, std::string_view other_role) {
    if (!one || !other || one->empty() || one->starts_with("/dev/") || !is_same_file(*one, *other)) return;
    throw ConfigError{
        fmt::format("{} is both {} and {}; give each a file of its own", *one, role, other_role)};
  };
  FlagSet flags = invocation.registry.flags(invocation.dialect);
  flags.parse(invocation.flags);
  std::vector<std::string> logs{flags.get<LogFlags>().file};
  for (const auto& unified : flags.get<LogFlags>().unified) logs.push_back(unified.path);

  keep_apart(invocation.text("--json"), "the result", input, "the input");
  for (const std::string& log : logs) {
    keep_apart(log, "a GC log", input, "the input");
    keep_apart(log, "a GC log", invocation.text("--json"), "the result");
  }
}

}  // namespace

ExitStatus run_job(const Invocation& invocation, Output& output, const Job& job,
                   const std::optional<std::string>& input) {
  refuse_overwriting(invocation, input);
  ExitOnBrokenHeap guard;
  bool log_failed = false;
  const auto on_log_failure = [&](std::string_view message) {
    complain(message);
    log_failed = true;
  };
  std::optional<Heap> heap{std::in_place, invocation.registry,
                           HeapOptions{.flags = invocation.flags,
                                       .dialect = invocation.dialect,
                                       .pin_workers = true,
                                       .log = output.log(),
                                       .on_log_failure = on_log_failure}};
  heap->subscribe(guard);
  for (const std::string& warning : heap->sizes().warnings) complain("warning: " + warning);

  const RunResult result = job(*heap);
  Json document = json_of(result, *heap, invocation.command_line);
  const std::string table = table_of(result, *heap);
  heap.reset();  // The GC log ends before the table starts.
  output.deliver(std::move(document), table);

  if (result.outcome == Outcome::kOk) return log_failed ? ExitStatus::kBadInput : ExitStatus::kSuccess;
  complain("the managed heap ran out of memory; a larger -Xmx gives it more");
  return ExitStatus::kOutOfMemory;
}

}  // namespace gclab::bench
