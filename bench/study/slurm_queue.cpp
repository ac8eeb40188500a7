#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/base/hashes.hpp>
#include <gclab/bench/base/output.hpp>
#include <gclab/bench/base/words.hpp>
#include <gclab/bench/study/process.hpp>
#include <gclab/bench/study/slurm_queue.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/nearest_word.hpp>

namespace gclab::bench::study {
namespace {

/// All that varies comes as arguments, so no user's text is ever read as shell.
constexpr std::string_view kJobScript = R"script(#!/bin/sh
# Arguments: the gclab command, the study's folder, and the number of the array's first task.
exec "$1" sweep --out "$2" --slurm-task "$(($3 + SLURM_ARRAY_TASK_ID))"
)script";

/// A job in any other state, also one that a later Slurm adds, may still run.
constexpr auto kEndedStates =
    std::to_array<std::string_view>({"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                                     "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});

/// Slurm's commands read most of their options from the environment too. They keep only those that say how
/// to reach Slurm, and where, for how long and on whose account jobs run.
bool misleads_slurm(std::string_view variable) {
  return starts_with_any(variable, {"SLURM_", "SBATCH_", "SQUEUE_", "SCONTROL_"}) &&
         !starts_with_any(variable, {"SLURM_CONF", "SLURM_JWT=", "SLURM_SACK_", "SBATCH_ACCOUNT=",
                                     "SBATCH_CONSTRAINT=", "SBATCH_PARTITION=", "SBATCH_QOS=",
                                     "SBATCH_RESERVATION=", "SBATCH_TIMELIMIT=", "SBATCH_WCKEY="});
}

std::vector<std::string> pieces_of(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  std::istringstream stream{text};
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

bool is_decimal(std::string_view text) {
  return !text.empty() && text.size() <= 18 && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Also one that only the nodes have.
bool is_same_folder(const fs::path& one, const fs::path& other) {
  std::error_code is_missing;
  return one / "" == other / "" || fs::equivalent(one, other, is_missing);
}

/// The lines that the command printed, its warnings among them. An error that holds `harmless` is none.
std::vector<std::string> ask_slurm(const std::vector<std::string>& command, std::string_view harmless = {}) {
  constexpr double kTimeout = 300;
  const ScratchFolder scratch;
  const Ended ended = run_process(command, scratch.path() / "output", kTimeout, misleads_slurm);
  const std::string output = read_text(scratch.path() / "output");
  std::vector<std::string> lines = pieces_of(output, '\n');
  if (ended.succeeded() || (!harmless.empty() && output.find(harmless) != std::string::npos)) return lines;
  if (ended.timed_out) lines.push_back(fmt::format("no answer in {} s", kTimeout));
  throw ConfigError{fmt::format("Slurm's {} failed: {}", command[0], fmt::join(lines, "\n"))};
}

/// From the lines of "scontrol show config", which read NAME = VALUE.
std::string slurm_setting(const std::vector<std::string>& lines, std::string_view name) {
  for (const std::string& line : lines) {
    std::istringstream words{line};
    std::string key;
    std::string value;
    if (words >> key >> value >> value && key == name) return value;
  }
  return {};
}

/// MaxArraySize bounds an array's indices, and max_array_tasks their number.
std::size_t array_limit(const std::vector<std::string>& config) {
  const std::string size = slurm_setting(config, "MaxArraySize");
  std::size_t limit = is_decimal(size) ? std::stoull(size) : 0;
  for (const std::string& parameter : pieces_of(slurm_setting(config, "SchedulerParameters"), ',')) {
    const std::vector<std::string> sides = pieces_of(parameter, '=');
    if (sides.size() == 2 && detail::equal_ignoring_case(sides[0], "max_array_tasks") && is_decimal(sides[1]))
      limit = std::min<std::size_t>(limit, std::stoull(sides[1]));
  }
  return limit;
}

/// Slurm reads no pattern in a path that has a backslash, so there all tasks share one file.
std::string output_pattern(const std::string& folder) {
  return slurm_pattern_in(folder, folder.find('\\') == std::string::npos ? "%A_%a.out" : "tasks.out");
}

}  // namespace

SlurmQueue::SlurmQueue(const fs::path& folder, const std::string& label, SlurmSettings settings)
    : folder_{fs::absolute(folder)},
      name_{"gclab-" + hash_of_text(fs::canonical(folder).string() + label).substr(0, 12)},
      settings_{std::move(settings)},
      home_{slurm_setting(ask_slurm({"scontrol", "show", "config"}), "ClusterName")} {
  // These are withheld, so that each command goes to the cluster that it names.
  for (const char* variable : {"SLURM_CLUSTERS", "SBATCH_CLUSTERS"}) {
    const char* const value = secure_getenv(variable);
    if (settings_.clusters.empty() && value != nullptr) settings_.clusters = value;
  }
  const fs::path record = folder_ / "slurm" / "jobs.json";
  if (!exists(record)) return;
  try {
    const Json document = read_json(record);
    for (const Json& array : document.at("arrays")) {
      arrays_.push_back({array.at("cluster").get<std::string>(), array.at("job").get<std::string>(),
                         array.at("first_task").get<std::size_t>(),
                         array.value("directory", folder_.string())});
    }
  } catch (const Json::exception&) {
    throw ConfigError{record.string() + " is damaged; remove it, and jobs are known by their name instead"};
  }
}

/// Those that have jobs on record, and those that would get new ones.
std::set<std::string> SlurmQueue::clusters() const {
  const std::vector<std::string> named = pieces_of(settings_.clusters, ',');
  std::set<std::string> all{named.begin(), named.end()};
  if (all.empty()) all.insert(home_);
  for (const Array& array : arrays_) all.insert(array.cluster);
  return all;
}

/// The option needs Slurm's database, which a lone cluster may lack.
std::vector<std::string> SlurmQueue::command_for(const std::string& cluster,
                                                 std::vector<std::string> command) const {
  if (cluster != home_) command.insert(command.begin() + 1, "--clusters=" + cluster);
  return command;
}

void SlurmQueue::look(const std::string& cluster, Live& live) const {
  std::set<std::string> unseen;
  for (const Array& array : arrays_) {
    if (array.cluster == cluster) unseen.insert(array.job);
  }
  const auto list = [&](const std::string& filter, bool by_id) {
    // Asked for one job that it has forgotten, squeue fails.
    for (const std::string& line :
         ask_slurm(command_for(cluster, {"squeue", "--noheader", "--array", "--all", "--states=all",
                                         "--format=%F|%K|%T|%r|%Z", filter}),
                   by_id ? "Invalid job id specified" : "")) {
      std::istringstream fields{line};
      std::string job;
      std::string index;
      std::string state;
      std::string reason;
      std::string directory;
      for (std::string* field : {&job, &index, &state, &reason}) std::getline(fields, *field, '|');
      std::getline(fields, directory);
      if (!is_decimal(job)) continue;
      const auto array = std::ranges::find_if(arrays_, [&](const Array& known) {
        return known.job == job && (known.cluster == cluster || cluster == "all");
      });
      // Ids come round again.
      if (by_id && (array == arrays_.end() || !is_same_folder(directory, array->directory))) continue;
      unseen.erase(job);
      if (std::ranges::count(kEndedStates, state) > 0) continue;
      if (state != "RUNNING" && state != "COMPLETING") live.reasons.insert(reason);
      if (array != arrays_.end()) live.arrays.insert(array - arrays_.begin());
      if (array != arrays_.end() && is_decimal(index)) {
        live.tasks.insert(array->first_task + std::stoull(index));
      } else {
        ++live.strays;
      }
    }
  };
  list("--name=" + name_, /*by_id=*/false);
  // A site or a user may have renamed them.
  if (!unseen.empty()) list(fmt::format("--jobs={}", fmt::join(unseen, ",")), /*by_id=*/true);
}

SlurmQueue::Live SlurmQueue::live() const {
  Live live;
  for (const std::string& cluster : clusters()) look(cluster, live);
  return live;
}

/// scontrol asks one cluster at a time.
std::size_t SlurmQueue::max_array_size() const {
  std::size_t least = 1000;  // Keeps the list of indices short.
  for (const std::string& cluster : pieces_of(settings_.clusters.empty() ? "all" : settings_.clusters, ',')) {
    const std::vector<std::string> config =
        ask_slurm(command_for(cluster == "all" ? home_ : cluster, {"scontrol", "show", "config"}));
    least = std::min(least, array_limit(config));
  }
  if (least == 0)
    throw ConfigError{"this Slurm allows no job arrays: its MaxArraySize or max_array_tasks is 0"};
  return least;
}

void SlurmQueue::save() const {
  Json arrays = Json::array();
  for (const auto& [cluster, job, first_task, directory] : arrays_)
    arrays.push_back(
        {{"cluster", cluster}, {"job", job}, {"first_task", first_task}, {"directory", directory}});
  write_json(folder_ / "slurm" / "jobs.json", {{"arrays", arrays}});
}

void SlurmQueue::submit(const std::set<std::size_t>& tasks, const Live& live) {
  if (tasks.empty()) return;
  const std::size_t size = max_array_size();
  std::map<std::size_t, std::vector<std::size_t>> arrays;
  for (const std::size_t task : tasks) arrays[task / size * size].push_back(task % size);

  std::vector<Array> kept;
  kept.reserve(live.arrays.size());
  for (const std::size_t position : live.arrays) kept.push_back(arrays_[position]);
  arrays_ = std::move(kept);
  fs::create_directories(folder_ / "slurm");
  for (const fs::path& folder : settings_.output_folders) fs::create_directories(folder);
  replace_file(folder_ / "slurm" / "job.sh", kJobScript);
  for (const auto& [first_task, indices] : arrays) submit_array(first_task, indices);
}

/// Where the next array may go. Under a throttle it joins the earlier ones, since it can wait only for those
/// on its own cluster.
std::string SlurmQueue::next_clusters() const {
  if (settings_.clusters.empty()) return home_;
  const std::vector<std::string> named = pieces_of(settings_.clusters, ',');
  const auto earlier = std::ranges::find_if(arrays_, [&](const Array& array) {
    return settings_.clusters == "all" || std::ranges::count(named, array.cluster) > 0;
  });
  return settings_.throttle > 0 && earlier != arrays_.end() ? earlier->cluster : settings_.clusters;
}

/// Of the next array, as --dependency takes it.
std::string SlurmQueue::dependency_on(const std::string& cluster) const {
  std::string jobs;
  for (const Array& array : arrays_) {
    if (settings_.throttle > 0 && array.cluster == cluster) jobs += ":" + array.job;
  }
  if (jobs.empty()) return settings_.dependency;
  return "afterany" + jobs + (settings_.dependency.empty() ? "" : "," + settings_.dependency);
}

void SlurmQueue::submit_array(std::size_t first_task, const std::vector<std::size_t>& indices) {
  const std::string where = next_clusters();
  const std::string directory = settings_.directory.empty() ? folder_.string() : settings_.directory;
  const std::string throttle = settings_.throttle > 0 ? fmt::format("%{}", settings_.throttle) : "";
  // A login node's limits on memory and CPU time must not follow the job.
  std::vector<std::string> command{"sbatch",
                                   "--parsable",
                                   "--nodes=1",
                                   "--exclusive",
                                   "--propagate=NONE",
                                   "--open-mode=append",
                                   "--output=" + output_pattern(folder_ / "slurm"),
                                   "--chdir=" + directory,
                                   "--job-name=" + name_,
                                   fmt::format("--array={}{}", fmt::join(indices, ","), throttle)};
  if (settings_.memory.empty()) command.emplace_back("--mem=0");
  if (const std::string dependency = dependency_on(where); !dependency.empty())
    command.push_back("--dependency=" + dependency);
  // The user's come last, and so prevail.
  command.insert(command.end(), settings_.options.begin(), settings_.options.end());
  command.insert(command.end(), {folder_ / "slurm" / "job.sh", files_of_this_build().front(), folder_,
                                 std::to_string(first_task)});

  const std::vector<std::string> lines = ask_slurm(command_for(where, command));
  // It answers JOB or JOB;CLUSTER.
  const auto answer = std::ranges::find_if(
      lines, [](const std::string& line) { return is_decimal(line.substr(0, line.find(';'))); });
  if (answer == lines.end())
    throw ConfigError{fmt::format("Slurm's sbatch gave no job id: {}", fmt::join(lines, "\n"))};
  const std::vector<std::string> parts = pieces_of(*answer, ';');
  arrays_.push_back({parts.size() > 1 ? parts[1] : home_, parts[0], first_task, directory});
  save();
}

std::string SlurmQueue::cancel_command() const {
  const std::string where = fmt::to_string(fmt::join(clusters(), ","));
  return fmt::to_string(fmt::join(command_for(where, {"scancel", "--name=" + name_}), " "));
}

}  // namespace gclab::bench::study
