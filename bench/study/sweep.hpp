// The two steps of a sweep: giving a folder the study's plan, and running what the plan still lacks.
#pragma once

#include <gclab/bench/study/folder.hpp>
#include <gclab/bench/study/grid.hpp>

namespace gclab::bench::study {

/// Locks it, and begins the study there or fits the study onto what it holds. Throws ConfigError.
Folder open_folder(const Grid& grid, const fs::path& path, bool on_slurm, const Words& command_line);

/// Also adds rounds while the study's stopping rule asks for them.
Folder run_rounds(Folder folder, const Study& study, bool on_slurm);

}  // namespace gclab::bench::study
