#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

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

struct Mount {
  fs::path group;  ///< That it shows at its top.
  std::string type;
  std::string options;
};

/// mountinfo writes white space and backslashes as three octal digits after a backslash.
std::string unescaped(std::string text) {
  for (std::size_t at = 0; (at = text.find('\\', at)) != std::string::npos; ++at)
    text.replace(at, 4, 1, static_cast<char>(std::strtol(text.substr(at + 1, 3).c_str(), nullptr, 8)));
  return text;
}

/// By mount point, where a later one hides an earlier. proc(5) has the fields.
std::map<fs::path, Mount> read_mounts(const fs::path& root) {
  std::map<fs::path, Mount> mounts;
  std::ifstream table{root / "proc/self/mountinfo"};
  for (std::string line; std::getline(table, line);) {
    const std::size_t separator = line.find(" - ");
    if (separator == std::string::npos) continue;
    std::string skipped, group, point, type;
    std::istringstream{line} >> skipped >> skipped >> skipped >> group >> point;
    std::istringstream{line.substr(separator)} >> skipped >> type;
    mounts[unescaped(point)] = {unescaped(group), type, line.substr(line.rfind(' ') + 1)};
  }
  return mounts;
}

/// Version 2 has no controllers. In version 1 each has one hierarchy, so the first of the list tells.
bool has_hierarchy(const Mount& mount, const std::string& controllers) {
  if (controllers.empty()) return mount.type == "cgroup2";
  const std::string first = controllers.substr(0, controllers.find(','));
  return mount.type == "cgroup" && (',' + mount.options + ',').find(',' + first + ',') != std::string::npos;
}

/// The folders of the group and of the ancestors that the mount shows; none if it shows another branch.
std::vector<fs::path> lineage(const fs::path& top, const Mount& mount, const fs::path& group) {
  // Either path starts with "/.." if it is outside this process's namespace.
  auto [unmatched, level] = std::mismatch(mount.group.begin(), mount.group.end(), group.begin(), group.end());
  if (unmatched != mount.group.end()) return {};
  std::vector<fs::path> folders{top};
  for (; level != group.end(); ++level) {
    if (*level == "..") return {};
    folders.push_back(folders.back() / *level);
  }
  return folders;
}

}  // namespace

CgroupLimits cgroup_limits(const fs::path& root) {
  CgroupLimits limits;
  const std::map<fs::path, Mount> mounts = read_mounts(root);
  // Lines of "number:controllers:path".
  std::ifstream groups{root / "proc/self/cgroup"};
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    std::vector<fs::path> longest;
    for (const auto& [point, mount] : mounts) {
      if (!has_hierarchy(mount, controllers)) continue;
      std::vector<fs::path> folders = lineage(root / point.relative_path(), mount, path);
      if (folders.size() > longest.size()) longest = std::move(folders);
    }
    for (const fs::path& folder : longest) read_group(folder, limits);
  }
  return limits;
}

}  // namespace gclab::detail
