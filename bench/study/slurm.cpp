#include <thread>

#include <fmt/format.h>

#include <gclab/bench/base/output.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/bench/study/progress.hpp>
#include <gclab/bench/study/runner.hpp>
#include <gclab/bench/study/slurm.hpp>
#include <gclab/bench/study/slurm_queue.hpp>
#include <gclab/bench/study/slurm_reasons.hpp>
#include <gclab/bench/study/survey.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/plugin/plugin_library.hpp>

namespace gclab::bench::study {
namespace {

/// Slurm's clients retry by themselves for a while, and its controller may be restarted under a long study.
constexpr int kQueueFailuresAllowed = 20;

/// A step of a task. It is done once its file is there.
struct Step {
  std::size_t task;
  fs::path file;
};

SlurmQueue queue_of(const fs::path& folder, const SlurmSettings& settings) {
  const bool is_planned = exists(folder / "study.json");
  return {folder, is_planned ? Folder{folder}.plan().at("created").dump() : "", settings};
}

std::size_t workload_count(const Folder& folder) { return folder.plan().at("workloads").size(); }

fs::path survey_file(const fs::path& folder, const Json& request) {
  return folder / "slurm" / fmt::format("survey-{}.json", request.at("key").get<std::string>());
}

/// NFS may remember for a minute that a file was missing, but asks again about a directory that is opened.
void see_what_nodes_wrote(const fs::path& folder) {
  std::error_code only_a_hint;
  for (fs::recursive_directory_iterator entry{folder, only_a_hint}; entry != end(entry);)
    entry.increment(only_a_hint);
}

/// Returns the queue once it has no stray, or with `until_empty` no job at all.
SlurmQueue::Live await_jobs(const SlurmQueue& queue, std::vector<Step> pending, std::size_t total,
                            bool until_empty) {
  ProgressBar progress{total - pending.size(), total};
  std::set<std::string> reasons_told;
  int failures = 0;
  // Ever less often, since a cluster's controller serves many users.
  for (double pause = 0.5;; pause = std::min(pause * 1.1, 15.0)) {
    std::erase_if(pending, [](const Step& step) { return exists(step.file); });
    try {
      SlurmQueue::Live live = queue.live();
      failures = 0;
      if (until_empty ? live.empty() : live.strays == 0) return live;
      for (const std::string& reason : live.reasons) {
        const std::string_view meaning = why_job_is_stuck(reason);
        if (!meaning.empty() && reasons_told.insert(reason).second)
          progress.warn(fmt::format("warning: Slurm may never start a job ({}): {}", reason, meaning));
      }
      progress.show(total - pending.size(),
                    fmt::format("tasks in Slurm: {}", live.tasks.size() + live.strays));
    } catch (const ConfigError& error) {
      if (until_empty && pending.empty()) return {};
      if (++failures > kQueueFailuresAllowed) {
        throw ConfigError{
            fmt::format("{}; jobs may still be queued, and the same command picks them up", error.what())};
      }
      if (failures == 1) progress.warn(fmt::format("warning: {}; trying again", error.what()));
    }
    std::this_thread::sleep_for(std::chrono::duration<double>{pause});
  }
}

/// `steps_left` reads the folder; there are `total` steps in all.
void run_tasks(const fs::path& folder, const SlurmSettings& settings, std::size_t total,
               FunctionRef<std::vector<Step>()> steps_left) {
  SlurmQueue queue = queue_of(folder, settings);
  SlurmQueue::Live live = queue.live();
  if (live.strays > 0) {
    complain(fmt::format(R"(tasks in Slurm that are not on record: {}. The rest are submitted once these )"
                         R"(have ended, and "{}" ends them)",
                         live.strays, queue.cancel_command()));
    live = await_jobs(queue, steps_left(), total, /*until_empty=*/false);
  }
  // After the queue: a task that ends in between is then either live or done.
  see_what_nodes_wrote(folder);
  std::vector<Step> pending = steps_left();
  std::set<std::size_t> tasks;
  for (const Step& step : pending) {
    if (!live.tasks.contains(step.task)) tasks.insert(step.task);
  }
  queue.submit(tasks, live);
  complain(fmt::format(R"(tasks submitted: {}, already in Slurm: {}. Ctrl-C leaves them running, and "{}" )"
                       "ends them",
                       tasks.size(), live.tasks.size(), queue.cancel_command()));
  await_jobs(queue, std::move(pending), total, /*until_empty=*/true);
  see_what_nodes_wrote(folder);
}

/// A refusal is left in the folder too, for the sweep that waits.
void run_survey_task(const fs::path& folder, std::size_t task, Registry& registry) {
  const Json requests = read_json(folder / "slurm" / "surveys.json");
  if (!requests.contains("requests") || task >= requests["requests"].size())
    throw ConfigError{fmt::format("{} has no study with a task {}", folder.string(), task)};
  const Json& request = requests["requests"][task];
  Json found;
  try {
    for (const Json& plugin : request.at("plugins")) load_plugin(registry, plugin.get<std::string>());
    found = survey(request, registry);
  } catch (const ProbeFault& fault) {
    found = {{"fault", fault.what()}};
  } catch (const ConfigError& error) {
    found = {{"error", error.what()}};
  }
  write_json(survey_file(folder, request), std::move(found));
}

/// Throws what a node met, and forgets all such failures, so that the next sweep asks again.
std::vector<Json> surveys_from_nodes(const fs::path& folder, const std::vector<Json>& requests) {
  std::vector<Json> surveys;
  for (const Json& request : requests) {
    const fs::path file = survey_file(folder, request);
    if (!surveys.emplace_back(read_json(file)).contains("minimum_heap")) fs::remove(file);
  }
  for (std::size_t input = 0; input < surveys.size(); ++input) {
    Json& found = surveys[input];
    if (found.contains("fault")) throw ProbeFault{found["fault"].get<std::string>()};
    if (found.contains("error")) throw ConfigError{found["error"].get<std::string>()};
    if (!found.contains("minimum_heap")) {
      throw ProbeFault{fmt::format(
          "the job for {} was cancelled or failed, as {} may show; the same command submits it again",
          requests[input].at("name").get<std::string>(), (folder / "slurm").string())};
    }
    found.erase("schema");
  }
  return surveys;
}

}  // namespace

std::vector<Json> survey_for_slurm(const Grid& grid, const std::vector<Json>& requests,
                                   const fs::path& folder) {
  // Surveys that an earlier sweep submitted must be over before there is a plan.
  if (!survey_depends_on_machine(grid) && !is_surveying(folder)) return survey_here(grid, requests);
  fs::create_directories(folder / "slurm");
  write_json(folder / "slurm" / "surveys.json", {{"requests", requests}});
  complain("the nodes do that, and this command then submits the study");
  run_tasks(folder, grid.study().slurm, requests.size(), [&] {
    std::vector<Step> steps;
    for (std::size_t task = 0; task < requests.size(); ++task) {
      const fs::path file = survey_file(folder, requests[task]);
      if (!exists(file)) steps.push_back({task, file});
    }
    return steps;
  });
  return surveys_from_nodes(folder, requests);
}

bool is_surveying(const fs::path& folder) { return exists(folder / "slurm" / "surveys.json"); }

void run_on_slurm(const Folder& folder, const SlurmSettings& settings) {
  fs::remove(folder.path() / "slurm" / "surveys.json");
  run_tasks(folder.path(), settings, folder.invocations(), [&] {
    std::vector<Step> steps;
    for (const Turn& turn : folder.state().pending) {
      steps.push_back({turn.round * workload_count(folder) + folder.workload_of(turn),
                       folder.path_of(turn) / "invocation.json"});
    }
    return steps;
  });
}

void run_slurm_task(const fs::path& folder, std::size_t task, Registry registry) {
  if (is_surveying(folder)) {
    run_survey_task(folder, task, registry);
    return;
  }
  const Folder planned{folder};
  std::vector<Turn> turns = planned.turns_of(task / workload_count(planned));
  std::erase_if(turns, [&](const Turn& turn) {
    return planned.workload_of(turn) != task % workload_count(planned) || !planned.outcome_of(turn).empty();
  });
  run_here(planned, turns);
}

void check_no_slurm_jobs(const fs::path& folder, const SlurmSettings& settings) {
  if (!exists(folder / "slurm" / "job.sh")) return;
  const SlurmQueue queue = queue_of(folder, settings);
  if (queue.live().empty()) return;
  throw ConfigError{fmt::format(R"(Slurm still has jobs of this study: give --executor slurm, or "{}")",
                                queue.cancel_command())};
}

}  // namespace gclab::bench::study
