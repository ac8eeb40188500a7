#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/run/data_parallel.hpp>
#include <gclab/bench/run/trace_json.hpp>
#include <gclab/collectors/hotspot/logs/counter_flags.hpp>
#include <gclab/collectors/hotspot/logs/log_flags.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/core/flags/sharing_flags.hpp>

namespace gclab::bench {
namespace {

class ExitOnBrokenHeap final : public EventSink {
  // The heap has printed the message. Its threads are stopped in mid-pause, so nothing may be destroyed.
  void on_verification_failure(std::string_view /*message*/) override {
    std::_Exit(static_cast<int>(ExitStatus::kCheckFailed));
  }
};

std::string_view remedy_for(Shortage shortage) {
  switch (shortage) {
    case Shortage::kPermanent:
      return "a larger -XX:MaxPermSize gives it more";
    case Shortage::kCriticalSection:
      return "allocate less inside the section";
    case Shortage::kSystem:
      return "the machine, the cgroup or ulimit allows less than -Xmx";
    case Shortage::kArraySize:
      return "no heap can hold that array";
    case Shortage::kThrashLimit:
      return "a larger -Xmx, or -XX:MaxPermSize for permanent objects, gives it more";
    case Shortage::kHeap:
    case Shortage::kOverheadLimit:
      break;
  }
  return "a larger -Xmx gives it more";
}

}  // namespace

void refuse_overwriting(const Invocation& invocation, const std::optional<std::string>& input) {
  const FlagSet flags = invocation.parsed_flags();
  const detail::LogClock clock;
  const FileRole archive{"the shared archive", *flags.get<SharingFlags>().file};
  const FileRole counters{"the counters",
                          detail::expand_file_pattern(*flags.get<CounterFlags>().file, "", clock)};
  const std::vector<FileRole> files{{"the input", input},
                                    {"the result", invocation.text("--json")},
                                    {"the trace", invocation.text("--trace")},
                                    archive,
                                    counters};
  keep_apart(files);
  for (const FileRole& file : {archive, counters}) keep_from_standard_output(file);
  for (const detail::LogFiles& log : detail::files_of_logs(flags.get<LogFlags>(), clock)) {
    for (const auto& [role, path] : files) {
      if (path && *path != "-") log.keep_from(role, *path);
    }
    log.keep_from("standard output", "/dev/stdout");
  }
}

Parameter trace_parameter() {
  return {"--trace", "FILE", "Write each worker's phases in the Trace Event format, for Perfetto"};
}

ExitStatus run_job(const Invocation& invocation, Output& output, const Job& job,
                   const std::optional<std::string>& input) {
  refuse_overwriting(invocation, input);
  Output trace{invocation.text("--trace")};
  if (trace.log() != stdout) throw ConfigError{"--trace needs a file: standard output is for the result"};

  std::optional<EventSpool> spool;
  if (invocation.text("--json") || invocation.text("--trace"))
    spool.emplace(output.folder().value_or(trace.folder().value_or(temporary_folder())));
  Json document;
  std::string table;
  std::vector<Metric> metrics;
  bool is_prediction = false;
  const auto measure = [&](Heap& heap) {
    is_prediction = heap.is_simulated();
    const RunResult result = job(heap, spool ? &*spool : nullptr);
    const MemoryReport obtained = heap.obtained();
    if (spool) document = json_of(result, heap, obtained, invocation.launch);
    table = table_of(result, heap, obtained, invocation.launch);
    metrics = result.measurement.metrics;
    return result.outcome;
  };
  return with_heap(invocation, output, measure, [&] {
    if (!spool) return print(table);
    if (const std::optional<std::string> why = spool->why_in_memory()) complain("warning: " + *why);
    deliver_both([&] { output.deliver(std::move(document), table, event_arrays(*spool)); },
                 [&] {
                   trace.deliver({{"displayTimeUnit", "ms"}}, "",
                                 std::array{trace_events(*spool, metrics, is_prediction)});
                 });
  });
}

ExitStatus with_heap(const Invocation& invocation, const Output& output, FunctionRef<Outcome(Heap&)> use,
                     FunctionRef<void()> deliver) {
  const std::shared_ptr<void> any_number_of_threads = lift_tbb_thread_limit();
  ExitOnBrokenHeap guard;
  bool log_failed = false;
  const auto on_log_failure = [&](std::string_view message) {
    complain(message);
    log_failed = true;
  };
  std::optional<Heap> heap{
      std::in_place, invocation.registry,
      HeapOptions{.flags = invocation.flags,
                  .dialect = invocation.dialect,
                  .record_timelines = invocation.text("--trace").has_value(),
                  .log = output.log(),
                  .on_log_failure = on_log_failure,
                  .archive_identity =
                      invocation.archive_identity.empty() ? kAnyArchive : invocation.archive_identity}};
  heap->subscribe(guard);
  std::size_t warned = 0;
  const auto warn_of_the_rest = [&] {
    for (const std::vector<std::string> all = heap->warnings(); warned < all.size(); ++warned)
      complain("warning: " + all[warned]);
  };
  warn_of_the_rest();

  const Outcome outcome = use(*heap);
  warn_of_the_rest();
  heap.reset();
  deliver();

  return !outcome && log_failed ? ExitStatus::kBadInput : status_of(outcome);
}

std::filesystem::path temporary_folder() {
  const char* const chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != 0 ? chosen : "/var/tmp";  // /tmp is often memory.
}

ExitStatus status_of(Outcome outcome) {
  if (!outcome) return ExitStatus::kSuccess;
  const std::string detail = outcome == Shortage::kHeap ? "" : fmt::format(" ({})", name_of(*outcome));
  complain(fmt::format("the managed heap ran out of memory{}; {}", detail, remedy_for(*outcome)));
  return ExitStatus::kOutOfMemory;
}

}  // namespace gclab::bench
