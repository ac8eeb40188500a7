// A study as Slurm job arrays. A task is one round of one workload, on a node to itself, so every ratio is
// between runs on one machine.
//
// gclab keeps no list of jobs: the queue says what is live, and the folder what has run. So a requeued task
// skips what it did before, and a sweep that is interrupted at any moment can be picked up.
#pragma once

#include <gclab/bench/study/folder.hpp>

namespace gclab::bench::study {

/// Submits the tasks that are neither done nor live, and returns when none is live. Throws ConfigError.
void run_on_slurm(const Folder& folder, const std::vector<std::string>& sbatch_options);

/// What a job does.
void run_slurm_task(const Folder& folder, std::size_t task);

/// Throws ConfigError if Slurm has jobs of this folder.
void check_no_slurm_jobs(const Folder& folder);

}  // namespace gclab::bench::study
