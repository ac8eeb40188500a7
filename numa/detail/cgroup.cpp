#include <algorithm>
#include <fstream>
#include <string>

#include <gclab/numa/cpus.hpp>
#include <gclab/numa/detail/cgroup.hpp>

namespace gclab::detail {
namespace {

namespace fs = std::filesystem;

template <class T>
void tighten(std::optional<T>& limit, T value) {
  limit = std::min(limit.value_or(value), value);
}

/// A missing file, "max" and -1 all leave a number that is not positive.
void read_group(const fs::path& group, CgroupLimits& limits) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  std::ifstream{group / "cpu.max"} >> quota >> period;
  std::ifstream{group / "cpu.cfs_quota_us"} >> quota;
  std::ifstream{group / "cpu.cfs_period_us"} >> period;
  if (quota > 0 && period > 0)
    tighten(limits.cpus, static_cast<unsigned>(std::min<std::int64_t>((quota - 1) / period + 1, kMaxCpus)));

  std::int64_t memory = 0;
  std::ifstream{group / "memory.max"} >> memory;
  std::ifstream{group / "memory.limit_in_bytes"} >> memory;
  if (memory > 0) tighten(limits.memory, Bytes{static_cast<std::size_t>(memory)});

  std::ifstream statistics{group / "cpu.stat"};
  std::uint64_t count = 0;
  for (std::string name; statistics >> name >> count;) {
    if (name == "nr_throttled") limits.throttled_periods += count;
  }
}

}  // namespace

CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  // Lines of "number:controllers:path". Version 2 has no controllers, and is mounted at the top.
  std::ifstream groups{root / "proc/self/cgroup"};
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    // A container may have its own group mounted at the top, so every level counts, whether it exists or not.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    read_group(group, limits);
    for (const fs::path& level : fs::path{path}.relative_path()) read_group(group /= level, limits);
  }
  return limits;
}

}  // namespace gclab::detail
