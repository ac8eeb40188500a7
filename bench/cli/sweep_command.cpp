// `gclab sweep`: runs a study, goes on with one, or adds to one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/base/file_roles.hpp>
#include <gclab/bench/base/wording.hpp>
#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/study/slurm.hpp>
#include <gclab/bench/study/sweep.hpp>
#include <gclab/core/base/errors.hpp>

namespace gclab::bench {
namespace {

/// Each stands for the study's key of its name.
std::vector<Parameter> study_parameters() {
  return {{"--workloads", "A,B", "Workloads, recordings or heap dumps"},
          {"--collectors", "A,B", R"(From "gclab collectors", or the file's variants)"},
          {"--baseline", "NAME", "The one of those that the report compares the others with"},
          {"--threads", "N,M", R"(Values of ParallelGCThreads, or "machine" (default: HotSpot's))"},
          {"--predict", "N,M", "Numbers of workers to simulate, up to 1024; the results are predictions"},
          {"--heaps", "H,K", "Multiples of each minimum heap, such as 2x, or sizes (default: 3x)"},
          {"--vary", "FLAG=A,B", "Any flag, as one more dimension; repeatable"},
          {"--invocations", "N", "Rounds, in each of which every cell runs once (default: 10)"},
          {"--precision", "2%", "Or add rounds until each cell's wall time is known that well"},
          {"--budget", "20m", "And while the runs fit in that time"},
          {"--scale", "F,G", "As for gclab run"},
          {"--mutators", "N,M", "As for gclab run"},
          {"--seed", "S,T", "As for gclab run"},
          {"--work", "F,G", "As for gclab run"},
          {"--warmup", "N", "As for gclab run"},
          {"--window", "all|run", "As for gclab run"},
          {"--dump", "N", "As for gclab run"},
          {"--unreachable", "keep|drop", "As for gclab run"},
          {"--timeout", "SECONDS", "For each invocation (default: 600)"},
          {"--name", "TEXT", "The report's title"}};
}

study::Grid grid_of(const Invocation& invocation) {
  if (invocation.text("--collector")) throw ConfigError{R"("gclab sweep" takes --collectors, with an s)"};
  study::Overrides overrides{{"flags", invocation.flags}, {"plugins", invocation.plugins}};
  for (const Parameter& parameter : study_parameters())
    overrides[parameter.name.substr(2)] = invocation.texts(parameter.name);
  if (invocation.text("--no-latency")) overrides["latency"] = {"false"};
  overrides["dialect"] = invocation.texts("--dialect");
  study::Grid grid{study::read_study(invocation.text("STUDY"), overrides), invocation.registry,
                   invocation.plugins};

  const FileRole result{"the result", invocation.text("--json")};
  keep_apart({{"the study", invocation.text("STUDY")}, result});
  for (const study::Input& input : grid.inputs())
    keep_apart({{input.dump ? "a dump" : "a recording", input.file()}, result});
  if (const auto out = invocation.text("--out"))
    keep_apart({{"the study", *out + "/study.toml"}, {"the plan", *out + "/study.json"}, result});
  for (const std::string& note : grid.notes()) complain("warning: " + note);
  return grid;
}

ExitStatus list_cells(const study::Grid& grid, Output& output) {
  std::string text;
  Json cells = Json::array();
  for (const study::Cell& cell : grid.cells()) {
    cells.push_back(grid.describe(cell));
    text += grid.describe(cell) + '\n';
  }
  for (const study::Input& input : grid.inputs()) {
    if (!input.program) continue;
    text += fmt::format("for {}, a JVM runs in {}: {}\n", input.name, input.program->directory,
                        shell_command(input.program->command));
  }
  const std::size_t invocations = cells.size() * grid.study().invocations;
  output.deliver({{"cells", cells}, {"invocations", invocations}}, text + grid.describe_size() + '\n');
  return ExitStatus::kSuccess;
}

ExitStatus conclude(const study::Folder& folder, Output& output) {
  const auto [pending, outcomes] = folder.state();
  std::vector<std::string> counts;
  counts.reserve(outcomes.size() + 1);
  for (const auto& [outcome, count] : outcomes) counts.push_back(fmt::format("{} {}", count, outcome));
  if (!pending.empty()) {
    counts.push_back(fmt::format("{} not run", pending.size()));
    complain(fmt::format("jobs were cancelled or failed, as {} may show; the same command submits them again",
                         (folder.path() / "slurm").string()));
  }
  output.deliver(
      {{"invocations", folder.invocations()}, {"outcomes", outcomes}, {"not_run", pending.size()}},
      fmt::format("{}; \"gclab report\" reads {}\n", fmt::join(counts, ", "), folder.path().string()));
  const bool failed = !pending.empty() || outcomes.contains("crash") || outcomes.contains("wrong_result");
  return failed ? ExitStatus::kCheckFailed : ExitStatus::kSuccess;
}

ExitStatus sweep(const Invocation& invocation, Output& output) {
  const std::string executor = invocation.text("--executor").value_or("local");
  if (executor != "local" && executor != "slurm")
    throw ConfigError{fmt::format(R"(--executor takes local or slurm, not "{}")", executor)};
  if (invocation.text("--dry-run")) return list_cells(grid_of(invocation), output);
  const std::optional<std::string> out = invocation.text("--out");
  if (!out) throw ConfigError{"--out must name the folder for the results"};
  if (const auto task = invocation.integer("--slurm-task", 0, study::kMaxInvocations)) {
    study::run_slurm_task(*out, *task, invocation.registry);
    return ExitStatus::kSuccess;
  }

  const study::Grid grid = grid_of(invocation);
  const bool on_slurm = executor == "slurm";
  if (const auto& word = grid.study().machines_threads; word && on_slurm)
    word->refuse(
        R"("machine" would count this host's CPUs, and not a node's; list the counts, as in --threads 1,2,4)");
  study::Folder folder = study::open_folder(grid, *out, on_slurm, invocation.launch.command_line);
  return conclude(study::run_rounds(std::move(folder), grid.study(), on_slurm), output);
}

}  // namespace

Command sweep_command() {
  std::vector<Parameter> parameters{
      {"[STUDY]", "", "A TOML file. The options for its keys override it"},
      {"--out", "DIR", "The folder for the results; a second call runs what it lacks"},
      {"--executor", "local|slurm", "Where invocations run (default: local)"},
      {"--dry-run", "", "Check the study and list its cells, and run nothing"}};
  for (const Parameter& parameter : study_parameters()) parameters.push_back(parameter);
  parameters.push_back({"--no-latency", "", "As for gclab run"});
  parameters.push_back({"--slurm-task", "N", "For the job script: run that task of the study in --out"});
  return {
      .name = "sweep",
      .summary = "Run a study: workloads by collectors, threads, heaps and flags",
      .examples = {"gclab sweep examples/studies/thread-scaling.toml --out results",
                   "gclab sweep --workloads trees,graph --collectors parallel --threads 1,2,4 --out quick",
                   "gclab sweep study.toml --out results --executor slurm"},
      .parameters = parameters,
      .takes_heap_flags = true,
      .collector_help = "",
      .run = sweep};
}

}  // namespace gclab::bench
