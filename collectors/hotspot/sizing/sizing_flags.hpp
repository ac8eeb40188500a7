// The flags that decide the heap's geometry. Their values are final by the time that a collector is made.
#pragma once

#include <cstdint>
#include <limits>

#include <gclab/core/flags/flag.hpp>

namespace gclab {

struct SizingFlags : FlagGroup {
  SizingFlags();

  Flag<Bytes> max_heap_size{this, "MaxHeapSize", 0_B, "The largest heap; if not given, a share of MaxRAM"};
  Flag<Bytes> initial_heap_size{this, "InitialHeapSize", 0_B, "The heap at start; 0 is a share of MaxRAM"};
  Flag<Bytes> min_heap_size{jdk8(), "MinHeapSize", 0_B, "The smallest heap; 0 is NewSize + OldSize"};
  Bytes xms;  ///< Stands in for a MinHeapSize that is not given, since JDK 7 and 8 have no such flag.
  Flag<Bytes> max_ram{this, "MaxRAM", 0_B, "The memory to size for; if not given, the machine's, up to 128g"};
  Flag<bool> use_container_support{jdk8(), "UseContainerSupport", true,
                                   "Size for the control group's memory and CPU quota, not the host's"};
  Flag<Bytes> ergo_heap_size_limit{
      this, "ErgoHeapSizeLimit", 0_B,
      "The most that a share of MaxRAM gives as the largest heap; 0 is no limit"};
  Flag<unsigned> max_ram_fraction{this, "MaxRAMFraction", 4, at_least(1), "MaxRAM over the largest heap"};
  Flag<unsigned> min_ram_fraction{this, "MinRAMFraction", 2, at_least(1),
                                  "MaxRAM over the largest heap, where that gives less than 125m"};
  Flag<unsigned> initial_ram_fraction{this, "InitialRAMFraction", 64, at_least(1),
                                      "MaxRAM over the heap at start"};
  Flag<double> max_ram_percentage{jdk8(), "MaxRAMPercentage", 25.0, "Replaces MaxRAMFraction"};
  Flag<double> min_ram_percentage{jdk8(), "MinRAMPercentage", 50.0, "Replaces MinRAMFraction"};
  Flag<double> initial_ram_percentage{jdk8(), "InitialRAMPercentage", 1.5625, "Replaces InitialRAMFraction"};
  Flag<unsigned> min_heap_free_ratio{this, "MinHeapFreeRatio", 40,
                                     "Grow when a collection leaves less than this percentage free"};
  Flag<unsigned> max_heap_free_ratio{this, "MaxHeapFreeRatio", 70,
                                     "Shrink when a collection leaves more than this percentage free"};

  Flag<Bytes> new_size{this, "NewSize", 1363144_B, "The young generation at start"};
  Flag<Bytes> max_new_size{this, "MaxNewSize", Bytes{std::numeric_limits<std::size_t>::max()},
                           "The largest young generation; if not given, NewRatio decides"};
  Flag<Bytes> old_size{this, "OldSize", 5452592_B, "The old generation at start"};
  Flag<unsigned> new_ratio{this, "NewRatio", 2, "The old generation's size over the young one's"};
  Flag<Bytes> perm_size{jdk7(), "PermSize", 21810376_B, "The permanent generation at start"};
  Flag<Bytes> max_perm_size{jdk7(), "MaxPermSize", 87241520_B, "The largest permanent generation"};

  Flag<unsigned> survivor_ratio{this, "SurvivorRatio", 8, "Eden's size over one survivor's"};
  Flag<std::uint64_t> initial_survivor_ratio{this, "InitialSurvivorRatio", 8,
                                             "Under PSScavenge, young over one survivor at start"};
  Flag<std::uint64_t> min_survivor_ratio{this, "MinSurvivorRatio", 3,
                                         "Under PSScavenge, young over the largest survivor"};
  Flag<unsigned> max_tenuring_threshold{this, "MaxTenuringThreshold", 15,
                                        "The most young collections that an object stays young for"};
  Flag<bool> always_tenure{this, "AlwaysTenure", false, "Promote every survivor at once"};
  Flag<bool> use_adaptive_size_policy{this, "UseAdaptiveSizePolicy", true,
                                      "Under PSScavenge, resize the generations to meet goals"};
  Flag<bool> force_adaptive_size_policy{
      this, "ForceAdaptiveSizePolicy", false,
      "The same policy under DefNew and ParNew, over Tenured or CMS, where JDK 8 has none"};

  Flag<bool> use_compressed_oops{this, "UseCompressedOops", true, "32-bit references, if the heap allows"};
  Flag<unsigned> object_alignment{this, "ObjectAlignmentInBytes", 8,
                                  "The grain of objects; compressed references reach 4g times this"};

 private:
  FlagScope jdk7() { return {this, Dialect::kJdk7}; }
  FlagScope jdk8() { return {this, Dialect::kJdk8}; }

  FlagSpelling xms_;
  FlagSpelling xmx_;
  FlagSpelling xmn_;
  FlagSpelling long_xmx_;
  FlagSpelling negative_new_ratio_;
  FlagSpelling negative_survivor_ratio_;
};

}  // namespace gclab
