// What -XX:GCExecutor=simulated charges. The microbenchmark "sharing" measures these for a machine.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct SimulationFlags : FlagGroup {
  SimulationFlags() : FlagGroup{"Simulated workers"} {}

  Flag<unsigned> wake_nanos{this, "GCSimulatedWakeNanos", 13000, "From waking a worker until it runs"};
  Flag<unsigned> waker_nanos{this, "GCSimulatedWakerNanos", 3500, "What waking one costs whoever does it"};
  Flag<unsigned> steal_nanos{this, "GCSimulatedStealNanos", 110, "Taking tasks from another worker's deque"};
  Flag<unsigned> line_nanos{this, "GCSimulatedLineNanos", 65,
                            "Fetching a cache line that another has written"};
  Flag<Bytes> bandwidth{this, "GCSimulatedBandwidth", 200_GiB, at_least(1),
                        "Bytes a second to and from memory, for the ceiling that results state"};
  Flag<std::uint64_t> seed{this, "GCSimulationSeed", 0,
                           "Unless 0, clocks go by counted work, and the schedule is the same in every run"};
};

}  // namespace gclab
