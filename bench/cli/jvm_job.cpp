#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/cli/input.hpp>
#include <gclab/bench/cli/job.hpp>
#include <gclab/bench/cli/jvm_job.hpp>
#include <gclab/bench/jvm/program.hpp>
#include <gclab/bench/jvm/result.hpp>
#include <gclab/bench/jvm/twin.hpp>
#include <gclab/collectors/hotspot/logs/log_output.hpp>
#include <gclab/numa/topology.hpp>
#include <gclab/workers/detail/worker_plan.hpp>

namespace gclab::bench {
namespace {

[[noreturn]] void refuse_on_a_jvm(std::string_view what, std::string_view why) {
  throw ConfigError{fmt::format("{} cannot go with --java: {}", what, why)};
}

void refuse_what_no_jvm_does(const Invocation& invocation) {
  if (!invocation.plugins.empty())
    refuse_on_a_jvm("--plugin", "a JVM has only its own collectors, and the built-in twins");
  if (invocation.text("--trace")) refuse_on_a_jvm("--trace", "a JVM does not tell what each worker did");
  if (invocation.dialect != Dialect::kJdk8)
    refuse_on_a_jvm("--dialect jdk7", "the JDK decides what its flags mean");
}

jvm::Options jvm_options(const Invocation& invocation, std::vector<std::string> flags) {
  flags.insert(flags.end(), invocation.flags.begin(), invocation.flags.end());
  jvm::Options options{flags};
  if (options.log_file) {
    options.log_file = detail::expand_file_pattern(*options.log_file, "pid", detail::LogClock{});
    const FileRole log{"the log", options.log_file};
    keep_apart({{"the result", invocation.text("--json")}, log});
    if (!invocation.command.empty()) keep_apart({{"the input", invocation.required("INPUT")}, log});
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

using Launcher = FunctionRef<jvm::JvmRun(const jvm::JvmJob&, Warnings&)>;

ExitStatus measure_jvm(const Invocation& invocation, Output& output, const jvm::Options& options,
                       Launcher launch) {
  FlagSet pinning = invocation.registry.flags(invocation.dialect, options.pinning);
  const detail::WorkerPlan plan{pinning, invocation.registry, /*pin_by_default=*/false};
  jvm::JvmJob job{jvm::Jdk::at(invocation.required("--java")), options};

  Warnings warnings{options.warnings};
  job.worker_cpus = cpus_for_workers(job.settings, plan, warnings);
  jvm::JvmRun run = launch(job, warnings);
  if (!job.worker_cpus.empty() && !run.is_pinned && run.result.measurement.wall_seconds > 0)
    warnings.add("the JVM's workers could not all be pinned to CPUs", warning_code::kNotPinned);
  for (const std::string& warning : warnings.all()) complain("warning: " + warning);
  for (const std::string& printed : job.settings.warnings()) warnings.add(printed);

  EventSpool spool{output.folder().value_or(temporary_folder())};
  jvm::count_events(job, run, invocation.text("--json") ? &spool : nullptr);
  output.deliver(jvm::json_of(job, run, pinning, warnings, invocation.launch), jvm::table_of(job, run),
                 jvm::jvm_event_arrays(spool));
  return status_of(run.result.outcome);
}

ExitStatus measure_twin(const Invocation& invocation, Output& output, const MeasurementSettings& measuring) {
  const std::string& input = invocation.required("INPUT");
  if (names_a_file(input))
    refuse_on_a_jvm("a heap dump", "a JVM runs only real programs, and the twins of the built-in workloads");
  const std::string name = invocation.registry.find<Workload>(input).name;
  if (!jvm::has_twin(name)) refuse_on_a_jvm(fmt::format(R"(workload "{}")", name), "it has no Java twin");
  const jvm::Twin twin{name, workload_settings(invocation), measuring};
  return measure_jvm(invocation, output, jvm_options(invocation, {}), [&](const jvm::JvmJob& job, Warnings&) {
    return jvm::run_twin(job, twin, output.log());
  });
}

void warn_of_collections_for_classes(const jvm::GcLog& log, Warnings& warnings) {
  const auto count = std::ranges::count_if(log.pauses, [](const jvm::LoggedPause& pause) {
    return pause.back().kind == CollectionKind::kFull &&
           name_of(pause.back().cause) == "Metadata GC Threshold";
  });
  if (count == 0) return;
  warnings.add(
      fmt::format("loading classes caused {}, which a replay lacks; a larger -XX:MetaspaceSize prevents that",
                  counted(static_cast<std::size_t>(count), "full collection")));
}

/// With the keys that the recording's replay has.
void describe_program(RunResult& result, const Invocation& invocation, WindowExtent window) {
  const std::string& recording = invocation.required("INPUT");
  result.lines = {{"program", shell_command(invocation.command)}};
  result.add_json = [recording, window, command = invocation.command](Json& document) {
    document.update({{"workload", recording},
                     {"work", 1.0},
                     {"mutators", 1},
                     {"warmup", 0},
                     {"window", name_of(window)},
                     {"program", command}});
  };
}

ExitStatus measure_program(const Invocation& invocation, Output& output,
                           const MeasurementSettings& measuring) {
  const WorkloadSettings settings = replay_settings(invocation);
  constexpr std::string_view kOnce = "a real program runs once, as it is";
  if (settings.mutators != 1) refuse_on_a_jvm("--mutators", kOnce);
  if (settings.work != 1) refuse_on_a_jvm("--work", kOnce);
  if (measuring.warmup != 0) refuse_on_a_jvm("--warmup", kOnce);
  keep_apart({{"the input", invocation.required("INPUT")}, {"the result", invocation.text("--json")}});

  const jvm::ProgramLine line{invocation.command, invocation.text("--directory").value_or(""),
                              invocation.registry.flags(invocation.dialect)};
  jvm::Options options = jvm_options(invocation, line.flags);
  options.warnings.insert(options.warnings.end(), line.warnings.begin(), line.warnings.end());
  return measure_jvm(invocation, output, options, [&](const jvm::JvmJob& job, Warnings& warnings) {
    jvm::JvmRun run = jvm::run_program(job, line, output.log());
    warn_of_collections_for_classes(run.log, warnings);
    describe_program(run.result, invocation, measuring.window);
    return run;
  });
}

}  // namespace

Parameter directory_parameter() {
  return {"--directory", "DIR", "The folder in which the program after -- runs"};
}

void check_use_of_java(const Invocation& invocation) {
  if (invocation.text("--java")) refuse_what_no_jvm_does(invocation);
  const std::string& input = invocation.required("INPUT");
  const bool wants_program = invocation.text("--java") && names_a_recording(input);
  if (wants_program && invocation.command.empty()) {
    throw ConfigError{
        fmt::format("a recording holds no command and never runs anything; to run the program of {} on a "
                    "JVM, end the line with: -- java ARGS...",
                    input)};
  }
  if (!wants_program && (!invocation.command.empty() || invocation.text("--directory"))) {
    throw ConfigError{
        "a program after --, and --directory, go only with a recording and --java, as in: app.gcr --java "
        "HOME -- java -jar app.jar"};
  }
  if (const auto folder = invocation.text("--directory"); folder && !std::filesystem::is_directory(*folder))
    throw ConfigError{fmt::format("--directory: {} is no folder", *folder)};
}

ExitStatus run_jvm_job(const Invocation& invocation, Output& output, const MeasurementSettings& measuring) {
  return (invocation.command.empty() ? measure_twin : measure_program)(invocation, output, measuring);
}

}  // namespace gclab::bench
