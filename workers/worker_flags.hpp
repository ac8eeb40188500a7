// The flags that choose how workers run. ParallelGCThreads, which sizing reads, is not among them.
#pragma once

#include <gclab/core/base/nearest_word.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct WorkerFlags : FlagGroup {
  WorkerFlags() : FlagGroup{"Workers"} {}

  bool simulates() const { return detail::equal_ignoring_case(*executor, "simulated"); }

  Flag<std::string> executor{this, "GCExecutor", "gang",
                             "What runs the parallel phases: gang, tasks, tbb or simulated"};
  Flag<std::string> steal_policy{this, "GCStealPolicy", "best-of-two",
                                 "Whom to steal from: random, best-of-two, last-successful or node-local"};
  Flag<std::string> termination_policy{this, "GCTerminationPolicy", "park",
                                       "How a worker without work waits: park, spin or one-spinner"};
  Flag<std::string> pin_policy{this, "GCPinPolicy", "",
                               "Where workers run: none, compact, spread, or CPUs such as 0,2,4-7"};
  Flag<bool> bind_to_cpus{this, "BindGCTaskThreadsToCPUs", false,
                          "Without GCPinPolicy, pin the workers as its compact does"};
  Flag<bool> dynamic_count{this, "UseDynamicNumberOfGCThreads", false,
                           "Use only as many workers as the mutators or the heap's size call for"};
  Flag<Bytes> heap_per_worker{this, "HeapSizePerGCThread", 87241520_B, at_least(1),
                              "The heap that calls for one worker, under UseDynamicNumberOfGCThreads"};
};

}  // namespace gclab
