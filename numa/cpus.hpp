// The CPUs on which a thread may run, as the kernel reports them.
#pragma once

#include <vector>

namespace gclab {

/// The calling thread's affinity mask, in the operating system's numbers, ascending. Unlike
/// std::thread::hardware_concurrency(), it reflects taskset and cpusets.
std::vector<unsigned> allowed_cpus();

}  // namespace gclab
