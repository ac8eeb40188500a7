// The flags of every collector that has concurrent cycles.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct ConcurrentFlags : FlagGroup {
  ConcurrentFlags() : FlagGroup{"Concurrent cycles"} {}

  Flag<bool> explicit_is_concurrent{this, "ExplicitGCInvokesConcurrent", false,
                                    "System.gc() runs a young collection and waits for a cycle"};
};

}  // namespace gclab
