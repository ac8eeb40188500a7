// What the events of a heap of regions tell beyond those of any other.
#pragma once

#include <cstddef>

#include <gclab/core/base/units.hpp>

namespace gclab {

struct RegionUsage {
  Bytes size;
  Span reserved;
  // The regions in use.
  std::size_t eden = 0;
  std::size_t survivor = 0;
  std::size_t old = 0;
  std::size_t humongous = 0;
  std::size_t survivor_limit = 0;
  Bytes remembered_sets;  ///< With the card table.
};

/// The steps of a young or mixed collection that both logs know.
inline constexpr const char* kMergeStep = "Merge Heap Roots";
inline constexpr const char* kEvacuateStep = "Evacuate Collection Set";
inline constexpr const char* kFreeStep = "Post Evacuate Collection Set";

/// What a young or mixed collection set out to do, and found.
struct CollectionSetFigures {
  std::size_t old_regions = 0;
  double predicted_seconds = 0;
  std::size_t cards = 0;  ///< Scanned.
  std::size_t humongous_reclaimed = 0;
  bool prepares_mixed = false;  ///< A young one after which they begin.
};

}  // namespace gclab
