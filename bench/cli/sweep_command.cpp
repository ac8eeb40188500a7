// `gclab sweep`: runs a study, goes on with one, or adds to one.
#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/cli/file_roles.hpp>
#include <gclab/bench/run/wording.hpp>
#include <gclab/bench/study/growth.hpp>
#include <gclab/bench/study/plan.hpp>
#include <gclab/bench/study/progress.hpp>
#include <gclab/bench/study/runner.hpp>
#include <gclab/bench/study/slurm.hpp>
#include <gclab/bench/study/stopping.hpp>
#include <gclab/bench/study/survey.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/os/draft_file.hpp>

namespace gclab::bench {
namespace {

/// Each stands for the study's key of its name.
std::vector<Parameter> study_parameters() {
  return {{"--workloads", "A,B", "Workloads, or heap dumps"},
          {"--collectors", "A,B", R"(From "gclab collectors", or the file's variants)"},
          {"--baseline", "NAME", "The one of those that the report compares the others with"},
          {"--threads", "N,M", "Values of ParallelGCThreads (default: HotSpot's, where each run is)"},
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
  for (const study::Input& input : grid.inputs()) keep_apart({{"a dump", input.dump}, result});
  if (const auto out = invocation.text("--out"))
    keep_apart({{"the study", *out + "/study.toml"}, {"the plan", *out + "/study.json"}, result});
  for (const std::string& note : grid.notes()) complain("warning: " + note);
  return grid;
}

std::string size_of(const study::Grid& grid) {
  const std::size_t cells = grid.cells().size();
  const int rounds = grid.study().invocations;
  const char* const bound = grid.study().has_stopping_rule() ? "at most " : "";
  return fmt::format("{} x {}{} = {}", counted(cells, "cell"), bound, counted(rounds, "round"),
                     counted(cells * rounds, "invocation"));
}

ExitStatus list_cells(const study::Grid& grid, Output& output) {
  std::string text;
  Json cells = Json::array();
  for (const study::Cell& cell : grid.cells()) {
    cells.push_back(grid.describe(cell));
    text += grid.describe(cell) + '\n';
  }
  const std::size_t invocations = cells.size() * grid.study().invocations;
  output.deliver({{"cells", cells}, {"invocations", invocations}}, text + size_of(grid) + '\n');
  return ExitStatus::kSuccess;
}

void survey_and_complete(Json& outline, const study::Grid& grid, const study::fs::path& path, bool on_slurm) {
  std::vector<Json> surveys = study::survey_requests(grid, study::unsurveyed_inputs(outline, grid));
  if (!surveys.empty()) {
    { const detail::DraftFile trial{path / "study.json"}; }  // Surveys may take long.
    complain(size_of(grid) + "; first each workload runs under " + grid.study().reference.text);
    surveys = on_slurm ? study::survey_for_slurm(grid, surveys, path) : study::survey_here(grid, surveys);
  }
  study::complete(outline, grid, std::move(surveys));
}

study::Folder store(const study::fs::path& path, Json plan) {
  study::write_json(path / "study.json", plan);
  return {path, std::move(plan)};
}

study::Folder store_with_study(const study::fs::path& path, Json plan, const study::Study& study) {
  const study::fs::path copy = path / "study.toml";
  if (!exists(copy) || study::is_copy_of_a_study(copy)) replace_file(copy, study.as_toml);
  return store(path, std::move(plan));
}

study::Folder start(const study::Grid& grid, Json outline, const study::fs::path& path, bool on_slurm) {
  if (exists(path / "runs"))
    throw ConfigError{fmt::format(R"({} has "runs" but no study.json; give another --out)", path.string())};
  if (!on_slurm) study::check_no_slurm_jobs(path, grid.study().slurm);
  survey_and_complete(outline, grid, path, on_slurm);
  return store_with_study(path, std::move(outline), grid.study());
}

/// Leaves the folder as it is, unless the study asks for more than its plan does, or for another report.
study::Folder go_on(const study::Grid& grid, Json outline, const study::fs::path& path, bool on_slurm) {
  study::Folder folder{path};
  study::Growth growth{folder, std::move(outline)};
  // Slurm's tasks are numbered by the plan that they were submitted for.
  if (growth.adds_cells() && !study::is_surveying(path)) study::check_no_slurm_jobs(path, grid.study().slurm);
  survey_and_complete(growth.outline(), grid, path, on_slurm);
  const study::Folder grown{path, growth.merged()};
  const bool has_work = grid.study().has_stopping_rule() || !grown.state().pending.empty();
  if (has_work && !on_slurm) {
    study::check_no_slurm_jobs(path, grid.study().slurm);
    study::check_same_machine(grown);
  }
  const auto differs = [&](const char* key) {
    const Json::json_pointer pointer{key};
    return folder.plan().value(pointer, Json()) != grown.plan()[pointer];
  };
  if (has_work && differs("/build/version")) {
    complain(
        fmt::format("warning: gclab {} began this study; the report keeps its runs apart from the new ones",
                    folder.plan()["build"]["version"].get<std::string>()));
  }
  const bool is_new =
      differs("/settings/baseline") ||
      (has_work && std::ranges::any_of(std::array{"/settings", "/variants", "/cells"}, differs));
  return is_new ? store_with_study(path, grown.plan(), grid.study()) : folder;
}

void announce(const study::Folder& folder, std::span<const study::Turn> pending) {
  double seconds = 0;
  for (const study::Turn& turn : pending) seconds += folder.input_of(turn).at("seconds").get<double>();
  seconds *= 1 + folder.plan()["settings"].at("warmup").get<double>();
  complain(fmt::format("{} of {} invocations to run: about {} on one machine", pending.size(),
                       folder.invocations(), study::spell_duration(seconds)));
}

/// False if some were left, as when Slurm's jobs are cancelled.
bool run_pending(const study::Folder& folder, const study::Study& study, bool on_slurm) {
  const std::vector<study::Turn> pending = folder.state().pending;
  if (pending.empty()) return true;
  announce(folder, pending);
  if (on_slurm) {
    study::run_on_slurm(folder, study.slurm);
  } else {
    study::run_here(folder, pending);
  }
  return folder.state().pending.empty();
}

study::Folder run_rounds(study::Folder folder, const study::Study& study, bool on_slurm) {
  while (run_pending(folder, study, on_slurm) && study.has_stopping_rule()) {
    const study::Outlook outlook = study::outlook_for(folder, study);
    Json plan = folder.plan();
    plan["settings"]["invocations"] = folder.rounds() + outlook.more_rounds;
    plan["stopped"] = outlook.stopped != nullptr ? Json(outlook.stopped) : Json();
    folder = store(folder.path(), std::move(plan));
    if (outlook.stopped == nullptr) {
      complain(outlook.account);
      continue;
    }
    complain(fmt::format(R"({}; the study stops at its "{}")", outlook.account, outlook.stopped));
    break;
  }
  return folder;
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
  Json outline = study::outline_of(grid, invocation.launch.command_line);
  study::lock_folder(*out);
  const auto open = study::fs::exists(*out + "/study.json") ? go_on : start;
  return conclude(run_rounds(open(grid, std::move(outline), *out, on_slurm), grid.study(), on_slurm), output);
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
