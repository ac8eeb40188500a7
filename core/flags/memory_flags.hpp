// How the heap's memory is obtained from the system.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct MemoryFlags : FlagGroup {
  MemoryFlags() : FlagGroup{"Memory"} {}

  Flag<bool> always_pre_touch{this, "AlwaysPreTouch", false, "Touch every page when it is committed"};
  Flag<bool> use_transparent_huge_pages{this, "UseTransparentHugePages", false,
                                        "Ask the kernel to back the heap with 2 MiB pages"};
};

}  // namespace gclab
