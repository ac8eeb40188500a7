// The CPUs on which a thread may run, as the kernel reports them.
#pragma once

#include <vector>

#include <pthread.h>

namespace gclab {

/// A thread's affinity mask, in the operating system's numbers, ascending. Unlike
/// std::thread::hardware_concurrency(), it reflects taskset and cpusets.
std::vector<unsigned> allowed_cpus(pthread_t thread = pthread_self());

}  // namespace gclab
