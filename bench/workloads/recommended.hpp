// How a heap that suits a workload is divided, given the young generation that the workload asks for.
#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>

#include <gclab/core/base/units.hpp>

namespace gclab::bench {

inline std::vector<std::string> recommended_division(Bytes young) {
  return {fmt::format("-Xmn{}m", young / 1_MiB), "-XX:SurvivorRatio=6", "-XX:MaxTenuringThreshold=6"};
}

}  // namespace gclab::bench
