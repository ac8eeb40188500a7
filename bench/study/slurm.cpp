#include <set>
#include <sstream>
#include <thread>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <gclab/bench/cli/output.hpp>
#include <gclab/bench/study/hashes.hpp>
#include <gclab/bench/study/process.hpp>
#include <gclab/bench/study/progress.hpp>
#include <gclab/bench/study/runner.hpp>
#include <gclab/bench/study/scratch_folder.hpp>
#include <gclab/bench/study/slurm.hpp>
#include <gclab/core/errors.hpp>

namespace gclab::bench::study {
namespace {

/// All that varies comes as arguments, so no user's text is ever read as shell.
constexpr std::string_view kJobScript = R"script(#!/bin/sh
# Arguments: the gclab command, the study's folder, and the number of the array's first task.
exec "$1" sweep --out "$2" --slurm-task "$(($3 + SLURM_ARRAY_TASK_ID))"
)script";

/// Slurm's clients retry by themselves for a while, and its controller may be restarted under a long study.
constexpr int kQueueFailuresAllowed = 20;

/// Returns what the command printed.
std::string ask_slurm(const std::vector<std::string>& command) {
  constexpr double kTimeout = 300;
  const ScratchFolder scratch;
  const bool succeeded = run_process(command, scratch.path() / "output", kTimeout).succeeded();
  std::string output = read_text(scratch.path() / "output");
  if (succeeded) return output;
  output.erase(output.find_last_not_of('\n') + 1);
  throw ConfigError{fmt::format("Slurm's {} failed: {}", command[0], output)};
}

std::string job_name(const Folder& folder) {
  const std::string identity = fs::canonical(folder.path()).string() + folder.plan().at("created").dump();
  return "gclab-" + hash_of_text(identity).substr(0, 12);
}

std::size_t workload_count(const Folder& folder) { return folder.plan().at("workloads").size(); }

/// Each task that waits or runs, with Slurm's reason for waiting. An array's comment is its first task.
std::map<std::size_t, std::string> live_tasks(const Folder& folder) {
  std::istringstream lines{ask_slurm(
      {"squeue", "--noheader", "--array", "--all", "--name=" + job_name(folder), "--format=%k %K %r"})};
  std::map<std::size_t, std::string> tasks;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields{line};
    std::size_t first = 0;
    std::size_t index = 0;
    if (fields >> first >> index) std::getline(fields >> std::ws, tasks[first + index]);
  }
  return tasks;
}

/// It bounds an array's indices, and not their number.
std::size_t max_array_size() {
  const std::string configuration = ask_slurm({"scontrol", "show", "config"});
  std::istringstream line{configuration.substr(configuration.find("\nMaxArraySize") + 1)};
  std::string word;
  std::size_t size = 0;
  line >> word >> word >> size;
  if (size == 0) throw ConfigError{"this Slurm allows no job arrays: its MaxArraySize is 0"};
  return size;
}

/// Slurm reads a percent sign anywhere in the path as a pattern. With a backslash it reads none, so there all
/// tasks share one file.
std::string output_pattern(const std::string& folder) {
  const char sign = folder.find('\\') == std::string::npos ? '%' : '\\';
  std::string pattern;
  for (const char letter : folder) pattern.append(letter == sign ? 2 : 1, letter);
  return pattern + (sign == '%' ? "/%A_%a.out" : "/tasks.out");
}

void submit(const Folder& folder, const std::set<std::size_t>& tasks,
            const std::vector<std::string>& options) {
  if (tasks.empty()) return;
  constexpr std::size_t kLongestListOfIndices = 1000;
  const std::size_t size = std::min(max_array_size(), kLongestListOfIndices);
  std::map<std::size_t, std::vector<std::size_t>> arrays;
  for (const std::size_t task : tasks) arrays[task / size * size].push_back(task % size);

  const fs::path script = folder.path() / "slurm" / "job.sh";
  fs::create_directories(script.parent_path());
  replace_file(script, kJobScript);
  for (const auto& [first, indices] : arrays) {
    std::vector<std::string> command{"sbatch",      "--parsable", "--nodes=1",
                                     "--exclusive", "--mem=0",    "--open-mode=append"};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(),
                   {"--job-name=" + job_name(folder), fmt::format("--comment={}", first),
                    fmt::format("--array={}", fmt::join(indices, ",")), "--chdir=" + folder.path().string(),
                    "--output=" + output_pattern(script.parent_path()), script, files_of_this_build().front(),
                    folder.path(), std::to_string(first)});
    ask_slurm(command);
  }
}

void await_jobs(const Folder& folder, std::vector<Turn> pending) {
  ProgressBar progress{folder.invocations() - pending.size(), folder.invocations()};
  std::set<std::string> reasons_told;
  int failures = 0;
  // Ever less often, since a cluster's controller serves many users.
  for (double pause = 0.5;; pause = std::min(pause * 1.1, 15.0)) {
    try {
      const auto live = live_tasks(folder);
      failures = 0;
      if (live.empty()) return;
      for (const auto& [task, reason] : live) {
        const bool is_stuck = reason.starts_with("Partition") || reason.starts_with("JobHeld") ||
                              reason.starts_with("ReqNodeNotAvail") || reason == "BadConstraints";
        if (is_stuck && reasons_told.insert(reason).second)
          progress.warn(fmt::format("warning: Slurm may never start a job, for the reason {}", reason));
      }
      std::erase_if(pending,
                    [&](const Turn& turn) { return fs::exists(folder.path_of(turn) / "invocation.json"); });
      progress.show(folder.invocations() - pending.size(), fmt::format("tasks in Slurm: {}", live.size()));
    } catch (const ConfigError& error) {
      if (++failures > kQueueFailuresAllowed) throw;
      if (failures == 1) progress.warn(fmt::format("warning: {}; trying again", error.what()));
    }
    std::this_thread::sleep_for(std::chrono::duration<double>{pause});
  }
}

}  // namespace

void run_on_slurm(const Folder& folder, const std::vector<std::string>& sbatch_options) {
  // In this order: a task that ends in between is then either live or done.
  const auto live = live_tasks(folder);
  const std::vector<Turn> pending = folder.state().pending;
  std::set<std::size_t> tasks;
  for (const Turn& turn : pending)
    tasks.insert(turn.round * workload_count(folder) + folder.workload_of(turn));
  std::erase_if(tasks, [&](std::size_t task) { return live.contains(task); });
  submit(folder, tasks, sbatch_options);
  complain(
      fmt::format("tasks submitted: {}, already in Slurm: {}. "
                  R"(Ctrl-C leaves them running, and "scancel --name={}" ends them)",
                  tasks.size(), live.size(), job_name(folder)));
  await_jobs(folder, pending);
}

void run_slurm_task(const Folder& folder, std::size_t task) {
  std::vector<Turn> turns = folder.turns_of(task / workload_count(folder));
  std::erase_if(turns, [&](const Turn& turn) {
    return folder.workload_of(turn) != task % workload_count(folder) || !folder.outcome_of(turn).empty();
  });
  run_here(folder, turns);
}

void check_no_slurm_jobs(const Folder& folder) {
  if (!fs::exists(folder.path() / "slurm") || live_tasks(folder).empty()) return;
  throw ConfigError{
      fmt::format(R"(Slurm still has jobs of this study: give --executor slurm, or "scancel --name={}")",
                  job_name(folder))};
}

}  // namespace gclab::bench::study
