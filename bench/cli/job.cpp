#include <cstdlib>

#include <nlohmann/json.hpp>

#include <gclab/bench/cli/job.hpp>

namespace gclab::bench {
namespace {

class ExitOnBrokenHeap final : public EventSink {
  // The heap has printed the message. Its threads are stopped in mid-pause, so nothing may be destroyed.
  void on_verification_failure(std::string_view /*message*/) override {
    std::_Exit(static_cast<int>(ExitStatus::kCheckFailed));
  }
};

}  // namespace

ExitStatus run_job(const Invocation& invocation, Output& output, const Job& job) {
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
