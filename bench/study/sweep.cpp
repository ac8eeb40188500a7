#include <fmt/format.h>

#include <gclab/bench/base/output.hpp>
#include <gclab/bench/study/growth.hpp>
#include <gclab/bench/study/plan.hpp>
#include <gclab/bench/study/progress.hpp>
#include <gclab/bench/study/runner.hpp>
#include <gclab/bench/study/slurm.hpp>
#include <gclab/bench/study/stopping.hpp>
#include <gclab/bench/study/survey.hpp>
#include <gclab/bench/study/sweep.hpp>
#include <gclab/core/os/draft_file.hpp>

namespace gclab::bench::study {
namespace {

void survey_and_complete(Json& outline, const Grid& grid, const fs::path& path, bool on_slurm) {
  std::vector<Json> surveys = survey_requests(grid, unsurveyed_inputs(outline, grid));
  if (!surveys.empty()) {
    { const detail::DraftFile trial{path / "study.json"}; }  // Surveys may take long.
    complain(grid.describe_size() + "; first each workload runs under " + grid.study().reference.text);
    surveys = on_slurm ? survey_for_slurm(grid, surveys, path) : survey_here(grid, surveys);
  }
  complete(outline, grid, std::move(surveys));
}

Folder store(const fs::path& path, Json plan) {
  write_json(path / "study.json", plan);
  return {path, std::move(plan)};
}

Folder store_with_study(const fs::path& path, Json plan, const Study& study) {
  const fs::path copy = path / "study.toml";
  if (!exists(copy) || is_copy_of_a_study(copy)) replace_file(copy, study.as_toml);
  return store(path, std::move(plan));
}

Folder start(const Grid& grid, Json outline, const fs::path& path, bool on_slurm) {
  if (exists(path / "runs"))
    throw ConfigError{fmt::format(R"({} has "runs" but no study.json; give another --out)", path.string())};
  if (!on_slurm) check_no_slurm_jobs(path, grid.study().slurm);
  survey_and_complete(outline, grid, path, on_slurm);
  return store_with_study(path, std::move(outline), grid.study());
}

/// Leaves the folder as it is, unless the study asks for more than its plan does, or for another report.
Folder go_on(const Grid& grid, Json outline, const fs::path& path, bool on_slurm) {
  Folder folder{path};
  if (!grid.study().name) outline["name"] = folder.plan().value("name", "");
  Growth growth{folder, std::move(outline)};
  // Slurm's tasks are numbered by the plan that they were submitted for.
  if (growth.adds_cells() && !is_surveying(path)) check_no_slurm_jobs(path, grid.study().slurm);
  survey_and_complete(growth.outline(), grid, path, on_slurm);
  const bool has_work =
      grid.study().has_stopping_rule() || growth.adds_invocations() || !folder.state().pending.empty();
  if (has_work && !on_slurm) {
    check_no_slurm_jobs(path, grid.study().slurm);
    check_same_machine({path, growth.merged()});
  }
  if (has_work && growth.is_upgrade()) {
    complain(
        fmt::format("warning: gclab {} began this study; the report keeps its runs apart from the new ones",
                    folder.plan()["build"]["version"].get<std::string>()));
  }
  Json plan = growth.next_plan(has_work);
  if (plan.is_null()) return folder;
  return store_with_study(path, std::move(plan), grid.study());
}

void announce(const Folder& folder, std::span<const Turn> pending) {
  double seconds = 0;
  for (const Turn& turn : pending) seconds += folder.input_of(turn).at("seconds").get<double>();
  seconds *= 1 + folder.plan()["settings"].at("warmup").get<double>();
  complain(fmt::format("{} of {} invocations to run: about {} on one machine", pending.size(),
                       folder.invocations(), spell_duration(seconds)));
}

/// False if some were left, as when Slurm's jobs are cancelled.
bool run_pending(const Folder& folder, const Study& study, bool on_slurm) {
  const std::vector<Turn> pending = folder.state().pending;
  if (pending.empty()) return true;
  announce(folder, pending);
  if (on_slurm) {
    run_on_slurm(folder, study.slurm);
  } else {
    run_here(folder, pending);
  }
  return folder.state().pending.empty();
}

}  // namespace

Folder open_folder(const Grid& grid, const fs::path& path, bool on_slurm, const Words& command_line) {
  Json outline = outline_of(grid, command_line);
  lock_folder(path);
  return (exists(path / "study.json") ? go_on : start)(grid, std::move(outline), path, on_slurm);
}

Folder run_rounds(Folder folder, const Study& study, bool on_slurm) {
  while (run_pending(folder, study, on_slurm) && study.has_stopping_rule()) {
    const Json& sides = folder.plan()["variants"];
    if (std::any_of(sides.begin(), sides.end(), [](const Json& side) { return side.contains("closed"); })) {
      complain("no round is added, since a side's build or plug-in is gone");
      break;
    }
    const Outlook outlook = outlook_for(folder, study);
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

}  // namespace gclab::bench::study
