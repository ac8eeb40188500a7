#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/cli/file_roles.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/cli/twin_job.hpp>
#include <gclab/bench/jvm/twin_result.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/numa/topology.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::bench {
namespace {

void refuse_what_no_jvm_does(const Invocation& invocation, const std::string& input) {
  const auto refuse = [](std::string_view what, std::string_view why) {
    throw ConfigError{fmt::format("{} cannot go with --java: {}", what, why)};
  };
  if (names_a_file(input)) refuse("a heap dump", "a JVM runs only the twins of the built-in workloads");
  if (!invocation.plugins.empty())
    refuse("--plugin", "a JVM has only its own collectors, and the built-in twins");
  if (invocation.text("--trace")) refuse("--trace", "a JVM does not tell what each worker did");
  if (invocation.dialect != Dialect::kJdk8) refuse("--dialect jdk7", "the JDK decides what its flags mean");
  if (const std::string& name = invocation.registry.find<Workload>(input).name; !jvm::has_twin(name))
    refuse(fmt::format(R"(workload "{}")", name), "it has no Java twin");
}

jvm::Options jvm_options(const Invocation& invocation) {
  jvm::Options options{invocation.flags};
  if (options.log_file) {
    options.log_file =
        detail::expand_file_pattern(*options.log_file, "pid", detail::LogClock{detail::Clock::now()});
    const FileRole log{"the log", options.log_file};
    keep_apart({{"the result", invocation.text("--json")}, log});
    keep_from_standard_output(log);
  }
  return options;
}

/// Where gclab's own workers would go.
std::vector<unsigned> cpus_for_workers(const jvm::Settings& settings, const detail::WorkerPlan& plan,
                                       Warnings& warnings) {
  if (!plan.pinning) return {};
  if (!settings.collector().works_in_pauses) {
    warnings.add(fmt::format("the workers of {} run beside the mutators, and gclab pins no such thread",
                             settings.collector().name));
    return {};
  }
  const Topology topology = Topology::load();
  std::vector<unsigned> cpus = plan.cpus(
      settings.workers(), [&]() -> const Topology& { return topology; }, warnings);
  if (cpus.empty() || topology.is_this_machine()) return cpus;
  warnings.add("the workers cannot be pinned to the CPUs of another machine", warning_code::kNotPinned);
  return {};
}

}  // namespace

ExitStatus run_twin_job(const Invocation& invocation, Output& output, const MeasurementSettings& measuring) {
  const std::string& input = invocation.required("INPUT");
  refuse_what_no_jvm_does(invocation, input);
  const WorkloadSettings workload = workload_settings(invocation);
  const jvm::Options options = jvm_options(invocation);
  FlagSet pinning = invocation.registry.flags(invocation.dialect, options.pinning);
  const detail::WorkerPlan plan{pinning, invocation.registry, /*pin_by_default=*/false};
  const jvm::Jdk jdk = jvm::Jdk::at(invocation.required("--java"));
  jvm::TwinJob job{jdk,      options,  {jdk, options}, invocation.registry.find<Workload>(input).name,
                   workload, measuring};

  Warnings warnings{options.warnings};
  job.worker_cpus = cpus_for_workers(job.settings, plan, warnings);
  jvm::TwinRun run = jvm::run_twin(job, output.log());
  if (!job.worker_cpus.empty() && !run.is_pinned && run.result.measurement.wall_seconds > 0)
    warnings.add("the JVM's workers could not all be pinned to CPUs", warning_code::kNotPinned);
  for (const std::string& warning : warnings.all()) complain("warning: " + warning);
  for (const std::string& printed : job.settings.warnings()) warnings.add(printed);

  EventSpool spool{output.folder().value_or(temporary_folder())};
  jvm::count_events(job, run, invocation.text("--json") ? &spool : nullptr);
  output.deliver(jvm::json_of(job, run, pinning, warnings, invocation.launch), jvm::table_of(job, run),
                 jvm::twin_event_arrays(spool));
  return status_of(run.result.outcome);
}

}  // namespace gclab::bench
