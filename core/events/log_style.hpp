// How a collector appears in GC logs. Data only: the logs read it and never ask which collector runs.
//
// Tools know HotSpot's names alone, so a plug-in that supplies nothing is logged under Serial's.
#pragma once

#include <cstdint>
#include <string>

namespace gclab {

/// HotSpot's three families of records and heap summaries.
enum class LogLayout : std::uint8_t {
  kNested,  ///< Serial's: a young collection and the full one it leads to share a record, each with its time.
  kFlat,    ///< Parallel's: a record for each collection, and a full one lists both generations.
  kRegions,  ///< G1's, for a heap whose usage has regions. The rest of the style does not apply.
};

struct GenerationNames {
  std::string record;   ///< In the record of a collection.
  std::string summary;  ///< In a heap summary.
};

struct LogStyle {
  std::string title{};  ///< As in "Using Serial". Empty means the collector's name in the Registry.
  LogLayout layout = LogLayout::kNested;
  GenerationNames young{"DefNew", "def new generation"};
  GenerationNames old{"Tenured", "tenured generation"};
  GenerationNames permanent{"Perm ", "compacting perm gen"};
  /// Marks a young collection that failed: after its name if nested, else after the cause.
  std::string promotion_failed = " (promotion failed) ";
  /// Whether -verbose:gc gives the sizes of such a collection.
  bool sizes_after_failure = true;
};

}  // namespace gclab
