// The limits that this process's control groups set, which neither hwloc nor the affinity mask shows.
#pragma once

#include <filesystem>
#include <optional>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

struct CgroupLimits {
  std::optional<unsigned> cpus;  ///< The quota over its period, rounded up.
  std::optional<Bytes> memory;
  std::uint64_t throttled_periods = 0;  ///< In which a quota has held back the group or an ancestor, so far.
};

/// The tightest of the group's own and its ancestors', in version 1 or 2, wherever they are mounted.
GCLAB_API CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

}  // namespace gclab::detail
