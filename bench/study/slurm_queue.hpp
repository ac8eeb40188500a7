// A folder's job arrays in Slurm: submits them, and says which of their tasks wait or run.
//
// A task is known by its cluster, job id and array index, which slurm/jobs.json keeps. A sweep can be killed
// between sbatch and that file, so the jobs also share a name: one that has it and is not on record is a
// stray, and might be any task.
//
// Slurm throttles each array by itself, so under a throttle an array starts when the earlier ones have ended.
#pragma once

#include <set>

#include <gclab/bench/base/files.hpp>
#include <gclab/bench/study/study.hpp>

namespace gclab::bench::study {

class SlurmQueue {
 public:
  struct Live {
    bool empty() const { return tasks.empty() && strays == 0; }

    std::set<std::size_t> tasks;
    std::size_t strays = 0;
    std::set<std::string> reasons;  ///< Slurm's, for waiting.
    std::set<std::size_t> arrays;   ///< Positions in the record.
  };

  /// `label` tells apart the studies that one folder has held. All of these throw ConfigError.
  SlurmQueue(const fs::path& folder, const std::string& label, SlurmSettings settings);

  /// Throws unless every cluster answered.
  Live live() const;
  /// Also forgets the arrays that are not `live`, since Slurm may give their ids to other jobs.
  void submit(const std::set<std::size_t>& tasks, const Live& live);
  std::string cancel_command() const;

 private:
  struct Array {
    std::string cluster;
    std::string job;
    std::size_t first_task;  ///< That of index 0.
    std::string directory;   ///< In which its tasks start.
  };

  std::set<std::string> clusters() const;
  std::vector<std::string> command_for(const std::string& cluster, std::vector<std::string> command) const;
  void look(const std::string& cluster, Live& live) const;
  std::size_t max_array_size() const;
  std::string next_clusters() const;
  std::string dependency_on(const std::string& cluster) const;
  void submit_array(std::size_t first_task, const std::vector<std::size_t>& indices);
  void save() const;

  fs::path folder_;
  std::string name_;
  SlurmSettings settings_;
  std::string home_;  ///< The cluster that commands go to by default.
  std::vector<Array> arrays_;
};

}  // namespace gclab::bench::study
