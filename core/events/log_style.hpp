// How a collector appears in GC logs. Data only: the logs read it and never ask which collector runs.
//
// The logs have words of their own for whatever is left empty.
#pragma once

#include <cstdint>
#include <string>

namespace gclab {

/// The three families of records and heap summaries.
enum class LogLayout : std::uint8_t {
  kNested,   ///< A young collection and the full one it leads to share a record, each with its time.
  kFlat,     ///< A record for each collection, and a full one lists both generations.
  kRegions,  ///< For a heap whose usage has regions. The rest of the style does not apply.
};

struct GenerationNames {
  std::string record;   ///< In the record of a collection.
  std::string summary;  ///< In a heap summary.
};

struct LogStyle {
  std::string title{};  ///< As in "Using TITLE". Empty means the collector's name in the Registry.
  LogLayout layout = LogLayout::kNested;
  GenerationNames young{};
  GenerationNames old{};
  GenerationNames permanent{};
  /// Marks a young collection that failed: after its name if nested, else after the cause.
  std::string promotion_failed{};
  /// Whether -verbose:gc gives the sizes of such a collection.
  bool sizes_after_failure = true;
};

}  // namespace gclab
