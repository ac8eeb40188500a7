// How the heap's memory is obtained from the system.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct MemoryFlags : FlagGroup {
  MemoryFlags() : FlagGroup{"Memory"} {}

  Flag<bool> always_pre_touch{this, "AlwaysPreTouch", false, "Touch every page when it is committed"};
  Flag<bool> use_transparent_huge_pages{this, "UseTransparentHugePages", false,
                                        "Ask the kernel to back the heap with 2 MiB pages"};
  Flag<Bytes> heap_base_min_address{this, "HeapBaseMinAddress", 2_GiB,
                                    "The lowest address to try for compressed references that need no base"};
};

}  // namespace gclab
