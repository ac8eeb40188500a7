// A study as Slurm job arrays. A task is one round of one workload, on a node to itself, so every ratio is
// between runs on one machine. While slurm/surveys.json is there, a task is the survey of one workload.
//
// The queue says what is live, and the folder what has run. So a requeued task skips what it did before, and
// a sweep that is interrupted at any moment can be picked up.
#pragma once

#include <gclab/bench/study/folder.hpp>
#include <gclab/bench/study/grid.hpp>

namespace gclab::bench::study {

/// As survey_here(), but on the cluster's nodes where the machine matters.
std::vector<Json> survey_for_slurm(const Grid& grid, const std::vector<Json>& requests,
                                   const fs::path& folder);
bool is_surveying(const fs::path& folder);

/// Submits the tasks that are neither done nor live, and returns when none is live. Throws ConfigError.
void run_on_slurm(const Folder& folder, const SlurmSettings& settings);

/// What a job does.
void run_slurm_task(const fs::path& folder, std::size_t task, Registry registry);

/// Throws ConfigError if Slurm has jobs of this folder.
void check_no_slurm_jobs(const fs::path& folder, const SlurmSettings& settings);

}  // namespace gclab::bench::study
