// The flags that choose the collector and count its threads. A collector reads the outcome in HeapSizes.
#pragma once

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct CollectorFlags : FlagGroup {
  CollectorFlags() : FlagGroup{"Collector and threads"} {}

  Flag<std::string> collector{this, "GCCollector", "",
                              "A collector's name, or a pair such as DefNew+CMS; what --collector sets"};
  Flag<bool> use_serial_gc{this, "UseSerialGC", false, "DefNew and Tenured"};
  Flag<bool> use_par_new_gc{this, "UseParNewGC", false, "ParNew, with Tenured unless CMS is on"};
  Flag<bool> use_conc_mark_sweep_gc{this, "UseConcMarkSweepGC", false,
                                    "CMS, with ParNew unless that is turned off"};
  Flag<bool> use_parallel_gc{this, "UseParallelGC", false,
                             "PSScavenge and ParallelCompact; the choice on 2 or more CPUs"};
  Flag<bool> use_parallel_old_gc{this, "UseParallelOldGC", false,
                                 "As UseParallelGC; turned off, PSMarkSweep replaces ParallelCompact"};
  Flag<bool> use_g1_gc{this, "UseG1GC", false, "G1"};
  Flag<bool> use_shenandoah_gc{{this, Dialect::kJdk8}, "UseShenandoahGC", false, "Shenandoah"};
  Flag<bool> always_server{this, "AlwaysActAsServerClassMachine", false,
                           "With no collector given, choose as on 2 or more CPUs"};
  Flag<bool> never_server{this, "NeverActAsServerClassMachine", false, "Choose as on one CPU; this one wins"};
  Flag<std::int64_t> active_processor_count{{this, Dialect::kJdk8},
                                            "ActiveProcessorCount",
                                            -1,
                                            between(-1, 1 << 16),
                                            "If positive, the number of CPUs to size for"};
  Flag<unsigned> parallel_gc_threads{this, "ParallelGCThreads", 0,
                                     "Workers in a pause; if not given, one a CPU up to 8, then 5 in 8"};
  Flag<unsigned> conc_gc_threads{this, "ConcGCThreads", 0,
                                 "Workers beside the mutators; if not given, a quarter as many"};
};

}  // namespace gclab
