#include <limits>

#include <fmt/core.h>

#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/cli/run_command.hpp>
#include <gclab/bench/hprof/dump_job.hpp>
#include <gclab/bench/hprof/heap_defaults.hpp>
#include <gclab/bench/workloads/driver.hpp>

namespace gclab::bench {
namespace {

WorkloadSettings settings_of(const Invocation& invocation) {
  using Seed = std::numeric_limits<std::int64_t>;
  const WorkloadSettings defaults;
  return {.scale = invocation.real("--scale", 0.001, 100).value_or(defaults.scale),
          .mutators = static_cast<int>(invocation.integer("--mutators", 1, 1024).value_or(defaults.mutators)),
          .seed = invocation.integer("--seed", Seed::min(), Seed::max()).value_or(defaults.seed)};
}

ExitStatus run_dump(const std::string& path, Invocation invocation, Output& output) {
  for (const std::string option : {"--scale", "--mutators", "--seed"}) {
    if (invocation.text(option)) throw ConfigError{option + " applies to workloads, not to a heap dump"};
  }
  hprof::DumpJob dump{path};
  if (const auto offset = dump.index().first_unknown_record()) {
    complain(fmt::format(
        "warning: {}: offset {}: skipped a record of an unknown kind amid the heap; if the file is "
        "damaged there, objects are missing",
        path, *offset));
  }
  if (std::erase(invocation.flags, "-XX:+DisableExplicitGC") > 0) {
    complain("warning: -XX:+DisableExplicitGC has no effect: a dump's full collections are what is measured");
  }
  const std::vector<std::string> fitted = hprof::default_flags(
      invocation.registry, {.flags = invocation.flags, .dialect = invocation.dialect}, dump.index());
  invocation.flags.insert(invocation.flags.begin(), fitted.begin(), fitted.end());

  const ExitStatus status = run_job(
      invocation, output, [&](Heap& heap) { return dump.run(heap, fitted); }, path);
  if (!dump.graph_changed()) return status;
  complain("the graph's checksum changed while it was collected");
  return ExitStatus::kCheckFailed;
}

/// No workload's name has a dot or a slash.
bool names_a_file(std::string_view name) { return name.find_first_of("./") != std::string_view::npos; }

ExitStatus run(const Invocation& invocation, Output& output) {
  const std::string& name = invocation.values.at("INPUT");
  if (names_a_file(name)) return run_dump(name, invocation, output);
  const auto& workload = invocation.registry.find<Workload>(name);
  const WorkloadSettings settings = settings_of(invocation);
  return run_job(invocation, output, [&](Heap& heap) { return run_workload(heap, workload, settings); });
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "Run a workload or rebuild a heap dump, and report its collections",
          .examples = {"gclab run trees -XX:+UseParallelGC -Xms1g -Xmx1g -Xmn128m",
                       "gclab run app.hprof -XX:+UseParallelGC",
                       "gclab run requests --mutators 4 -XX:ParallelGCThreads=2 --json result.json",
                       "gclab run splay --scale 0.1 -XX:+VerifyAfterGC -verbose:gc"},
          .parameters = {{"INPUT", "", R"(One of "gclab workloads", or FILE.hprof[.gz])"},
                         {"--scale", "F", "Multiply data and work by 0.001 to 100 (default: 1)"},
                         {"--mutators", "N", "Divide them among 1 to 1024 threads (default: 1)"},
                         {"--seed", "S", "Any 64-bit integer (default: 1)"},
                         trace_parameter()},
          .takes_heap_flags = true,
          .run = run};
}

}  // namespace gclab::bench
