// What the flags come to: a collector, its thread counts and the heap's geometry. Data only; the rules
// that fill it in are in collectors/hotspot/sizing, or in a collector's CollectorTraits::size.
#pragma once

#include <string>
#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab {

struct SizeRange {
  Bytes minimum;
  Bytes initial;
  Bytes maximum;
};

/// Where one value came from, for people.
struct SizeOrigin {
  std::string value;   ///< Named as in JSON, such as "young_max".
  std::string reason;  ///< The flag, default or rule that decided it.
};

struct HeapSizes {
  std::string collector;  ///< Such as "parallel", or "MyYoung+Tenured".
  /// In the Registry: the same, or the built-in collector that takes a plug-in's part.
  std::string built_as;
  std::string young_name;  ///< Such as "PSScavenge". Both names are empty for a plug-in's whole collector.
  std::string old_name;

  SizeRange heap;  ///< Young plus old, with both survivors.
  Bytes reserved;  ///< The addresses for it: its maximum, unless the collector asks for more.
  SizeRange young;
  SizeRange old;
  SizeRange apart;  ///< See HeapMemory::apart().
  Bytes eden_initial;
  Bytes eden_max;
  Bytes survivor_initial;  ///< One of the two.
  Bytes survivor_max;
  Bytes alignment;    ///< The grain of every boundary inside the heap: a multiple of 64 KiB.
  Bytes region_size;  ///< Zero unless the heap is cut into regions.

  unsigned parallel_gc_threads = 0;  ///< 0 under a collector that has no parallel phase.
  unsigned conc_gc_threads = 0;
  unsigned max_tenuring_threshold = 0;
  bool adaptive = false;  ///< The adaptive size policy resizes the generations.
  bool compressed_refs = false;
  std::uintptr_t immediate_bits = 0;
  Bytes object_alignment = kWord;
  Bytes machine_memory;  ///< What the process may use, whatever MaxRAM says.

  std::vector<SizeOrigin> origins;
  std::vector<std::string> warnings;
  std::vector<std::string> unheeded;  ///< The arguments that have no effect under this collector.
};

}  // namespace gclab
