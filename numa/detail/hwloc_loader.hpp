// Gets hwloc's tree of a machine. Each of these throws ConfigError, which names the source and the cause.
#pragma once

#include <memory>
#include <string>

#include <gclab/core/base/api.hpp>

struct hwloc_topology;

namespace gclab::detail {

std::shared_ptr<hwloc_topology> load_this_machine();
std::shared_ptr<hwloc_topology> load_synthetic(const std::string& description);
std::shared_ptr<hwloc_topology> load_xml(const std::string& path);

/// Of the library that this process loaded; empty if it does not say.
GCLAB_API std::string hwloc_version();

}  // namespace gclab::detail
