// The flags of LXR.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::lxr {

struct LxrFlags : FlagGroup {
  LxrFlags() : FlagGroup{"LXR"} {}

  Flag<Bytes> survivor_limit{
      this, "LXRSurvivorLimit", 24_MiB,
      "Pause when this much is predicted to survive, and evacuate half as much in one"};
  Flag<unsigned> wastage{
      this, "LXRWastagePercent", 20, between(0, 100),
      "Trace when the old objects have grown by this percentage of the heap since the last trace"};
  Flag<bool> lazy_decrements{this, "LXRLazyDecrements", true,
                             "Change counts and free objects concurrently, and not in the pause"};
  Flag<bool> concurrent_trace{this, "LXRConcurrentTrace", true,
                              "Trace concurrently, and not in a full collection"};
};

}  // namespace gclab::lxr
