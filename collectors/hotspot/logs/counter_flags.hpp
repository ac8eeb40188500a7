// Whether the heap publishes live counters, and where.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct CounterFlags : FlagGroup {
  CounterFlags() : FlagGroup{"Live counters"} {}

  Flag<bool> use_perf_data{this, "UsePerfData", true, "Keep counters, if PerfDataSaveFile names a file"};
  Flag<std::string> file{this, "PerfDataSaveFile", "", "The file of live counters, for jstat to watch"};
  Flag<unsigned> sampling_interval_ms{this, "PerfDataSamplingInterval", 50, at_least(1),
                                      "Milliseconds between updates of the counters, between pauses"};
};

}  // namespace gclab
