// Which of Slurm's reasons for a job to wait will hold until someone acts.
#pragma once

#include <string>
#include <string_view>

namespace gclab::bench::study {

/// What `reason`, as squeue prints it, means. Empty if it passes by itself, or is not known.
std::string_view why_job_is_stuck(const std::string& reason);

}  // namespace gclab::bench::study
