// What the GC log holds and where it goes.
#pragma once

#include <string>
#include <vector>

#include <gclab/collectors/hotspot/logs/xlog_options.hpp>
#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct LogFlags : FlagGroup {
  static constexpr Bytes kLeastFileSize = 8_KiB;

  LogFlags();

  /// Whether the classic log does.
  bool rotates() const { return *use_rotation && *file_count > 0 && !file.empty(); }

  Flag<bool> print_gc{this, "PrintGC", false, "Log one line for each collection"};
  Flag<bool> print_gc_details{this, "PrintGCDetails", false, "Log each generation, and the heap at exit"};
  Flag<bool> print_gc_cause{this, "PrintGCCause", true, "Log the cause of each collection; off in jdk7"};
  Flag<bool> print_gc_time_stamps{this, "PrintGCTimeStamps", false, "Open events with the time since start"};
  Flag<bool> print_gc_date_stamps{this, "PrintGCDateStamps", false, "Open events with the date and time"};
  Flag<bool> print_heap_at_gc{this, "PrintHeapAtGC", false, "Log the spaces around each collection"};
  Flag<bool> print_tenuring_distribution{this, "PrintTenuringDistribution", false,
                                         "Log the tenuring threshold and the survivors' ages"};
  Flag<bool> print_adaptive_size_policy{this, "PrintAdaptiveSizePolicy", false,
                                        "Log what the size policy decides, and why"};
  Flag<bool> print_histogram_before{this, "PrintClassHistogramBeforeFullGC", false,
                                    "Log the objects by type before each full collection"};
  Flag<bool> print_histogram_after{this, "PrintClassHistogramAfterFullGC", false, "The same after it"};
  Flag<bool> print_gc_application_stopped_time{this, "PrintGCApplicationStoppedTime", false,
                                               "Log how long each pause stopped the mutators"};
  Flag<bool> print_gc_application_concurrent_time{this, "PrintGCApplicationConcurrentTime", false,
                                                  "Log how long the mutators ran between pauses"};
  Flag<std::int64_t> print_fls_statistics{
      this, "PrintFLSStatistics", 0,
      "Log the free lists around each collection: 1 for the dictionary, 2 for all"};
  Flag<bool> print_compressed_oops_mode{this, "PrintCompressedOopsMode", false,
                                        "Say at the start where the heap is, and how references are encoded"};
  Flag<bool> use_rotation{this, "UseGCLogFileRotation", false, "Rotate the file of -Xloggc"};
  Flag<std::uint64_t> file_count{this, "NumberOfGCLogFiles", 0,
                                 "Files to rotate through; 0 turns rotation off"};
  Flag<Bytes> file_size{this, "GCLogFileSize", kLeastFileSize,
                        "Size at which a rotating file is full; 0 for no limit, else at least 8k"};

  std::string file;                         ///< From -Xloggc:. Empty means standard output.
  std::vector<detail::XlogOutput> unified;  ///< From -Xlog.

 private:
  FlagSpelling verbose_gc_;
  FlagSpelling log_gc_;
  FlagSpelling log_;
  FlagSpelling log_all_;
};

}  // namespace gclab
