// `gclab run`: runs a workload, replays a recording or rebuilds a heap dump, and reports its collections.
#include <fmt/format.h>

#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/cli/jvm_job.hpp>
#include <gclab/bench/hprof/dump_job.hpp>
#include <gclab/bench/hprof/heap_defaults.hpp>
#include <gclab/bench/recording/playback/replay_job.hpp>
#include <gclab/bench/workloads/driver.hpp>
#include <gclab/core/flags/sharing_flags.hpp>

namespace gclab::bench {
namespace {

MeasurementSettings measurement_settings(const Invocation& invocation) {
  return {
      .warmup = static_cast<int>(invocation.integer("--warmup", 0, kMaxWarmups).value_or(0)),
      .window =
          invocation.either("--window", WindowExtent::kAll, WindowExtent::kRun).value_or(WindowExtent::kAll),
      .latency = !invocation.text("--no-latency")};
}

ExitStatus run_dump(const std::string& path, Invocation invocation, Output& output) {
  const hprof::DumpChoices choices = dump_choices(invocation);
  hprof::DumpJob dump{path, choices};
  warn_of_unread_parts(path, dump.index(), choices);
  if (std::erase(invocation.flags, "-XX:+DisableExplicitGC") > 0) {
    complain("warning: -XX:+DisableExplicitGC has no effect: a dump's full collections are what is measured");
  }
  const std::vector<std::string> fitted = hprof::default_flags(
      invocation.registry, {.flags = invocation.flags, .dialect = invocation.dialect}, dump.index());
  invocation.flags.insert(invocation.flags.begin(), fitted.begin(), fitted.end());

  if (!invocation.parsed_flags().get<SharingFlags>().file->empty()) {
    invocation.archive_identity = "dump " + hash_of_file(path);
    if (dump.index().dump() > 1)
      invocation.archive_identity += fmt::format(" number {}", dump.index().dump());
  }

  const ExitStatus status = run_job(
      invocation, output, [&](Heap& heap, EventSpool* spool) { return dump.run(heap, fitted, spool); }, path);
  if (const auto& liveness = dump.liveness(); liveness && liveness->is_guess)
    complain(liveness->note_on_guess(path));
  if (!dump.graph_changed()) return status;
  complain("the graph's checksum changed while it was collected");
  return ExitStatus::kCheckFailed;
}

ExitStatus run_recording(const std::string& path, const Invocation& invocation, Output& output) {
  const WorkloadSettings settings = replay_settings(invocation);
  const MeasurementSettings measuring = measurement_settings(invocation);
  const recording::Recording recording{path, temporary_folder()};
  const auto replay = [&](Heap& heap, EventSpool* spool) {
    auto [result, warning] = run_replay(heap, recording, settings, measuring, spool);
    if (warning) complain("warning: " + *warning);
    return result;
  };
  return run_job(invocation, output, replay, path);
}

ExitStatus run(const Invocation& invocation, Output& output) {
  check_use_of_java(invocation);
  if (invocation.text("--java")) return run_jvm_job(invocation, output, measurement_settings(invocation));
  const std::string& name = invocation.required("INPUT");
  if (names_a_recording(name)) return run_recording(name, invocation, output);
  if (names_a_file(name)) return run_dump(name, invocation, output);
  const auto& workload = invocation.registry.find<Workload>(name);
  const WorkloadSettings settings = workload_settings(invocation);
  const MeasurementSettings measuring = measurement_settings(invocation);
  return run_job(invocation, output, [&](Heap& heap, EventSpool* spool) {
    return run_workload(heap, workload, settings, measuring, spool);
  });
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .summary = "Run a workload, a recording or a heap dump, and report its collections",
      .examples = {"gclab run trees -XX:+UseParallelGC -Xms1g -Xmx1g -Xmn128m",
                   "gclab run app.gcr --collector g1 -Xmx256m --mutators 2",
                   "gclab run app.hprof -XX:+UseParallelGC",
                   "gclab run requests --mutators 4 -XX:ParallelGCThreads=2 --json result.json",
                   "gclab run splay --scale 0.1 -XX:+VerifyAfterGC -verbose:gc"},
      .parameters = input_parameters(
          {{"--warmup", "N", "First run the workload 0 to 100 times, unmeasured (default: 0)"},
           {"--window", "all|run", "With run, do not measure the final collections (default: all)"},
           {"--no-latency", "", "Do not time a workload's requests"},
           {"--java", "HOME", "Run the workload's twin, or the program after --, on that JDK with the flags"},
           directory_parameter(),
           trace_parameter()}),
      .takes_heap_flags = true,
      .takes_command = true,
      .run = run};
}

}  // namespace gclab::bench
