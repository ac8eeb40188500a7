// How many workers a machine gets when no flag says.
#pragma once

namespace gclab {

inline constexpr unsigned kMaxWorkers = 1024;

/// HotSpot's rule: one per CPU up to 8, then five for every eight more.
constexpr unsigned default_worker_count(unsigned cpus) { return cpus <= 8 ? cpus : 8 + (cpus - 8) * 5 / 8; }

}  // namespace gclab
