// The flags of every collector whose heap is a LineHeap.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct LineFlags : FlagGroup {
  LineFlags() : FlagGroup{"Blocks and lines"} {}

  Flag<std::string> defragment{this, "ImmixDefragment", "auto", one_of({"auto", "always", "never"}),
                               "When a trace evacuates sparse blocks; auto is once the heap is fragmented"};
  Flag<unsigned> headroom{this, "ImmixHeadroomPercent", 2, between(0, 50),
                          "Percentage of the heap that mutators leave in free blocks, to copy into"};
};

}  // namespace gclab
