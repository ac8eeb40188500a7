// The flags that the shared kernels read, under every collector.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct KernelFlags : FlagGroup {
  KernelFlags() : FlagGroup{"Kernels"} {}

  Flag<std::string> copy_order{
      this, "GCCopyOrder", "depth", one_of({"depth", "breadth"}),
      "The order in which a young collection copies: depth-first with prefetching, or Cheney's"};
  Flag<bool> parallel_ref_proc{this, "ParallelRefProcEnabled", false,
                               "Process references and ephemerons on all workers"};
  Flag<bool> use_cpu_extensions{this, "UseCPUExtensions", true,
                                "Use popcount, BMI2, AVX2 and PREFETCHW where the processor has all four"};
};

}  // namespace gclab
