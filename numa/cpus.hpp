// Where a thread may run and where it is running, as the kernel reports it. Numbers are the system's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <pthread.h>

#include <gclab/core/base/api.hpp>
#include <gclab/core/os/simulator.hpp>

namespace gclab {

/// The most that Linux can be built for.
inline constexpr unsigned kMaxCpus = 8192;

/// A thread's affinity mask, ascending. Unlike std::thread::hardware_concurrency(), it reflects taskset and
/// cpusets.
GCLAB_API std::vector<unsigned> allowed_cpus(pthread_t thread = pthread_self());
/// For the calling thread. False if the kernel refuses.
bool set_allowed_cpus(const std::vector<unsigned>& cpus);

/// How many threads can run without a break: the allowed CPUs, or the cgroup's quota if that is less.
GCLAB_API unsigned usable_cpu_count();

/// Of the calling thread, which may be elsewhere by the time it looks, or of the simulated worker.
std::optional<Whereabouts> whereabouts();

/// Reads a list such as "0,2,4-7", and keeps its order. Null if it is none, or names a CPU twice.
std::optional<std::vector<unsigned>> parse_cpu_list(std::string_view text);
GCLAB_API std::string format_cpu_list(const std::vector<unsigned>& cpus);

}  // namespace gclab
