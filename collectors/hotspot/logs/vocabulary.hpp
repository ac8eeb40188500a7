// The kinds, causes, spaces and steps of HotSpot's collectors, which its logs and counters know by name.
#pragma once

#include <gclab/core/events/names.hpp>

namespace gclab::hotspot {

inline constexpr CollectionKind kInitialMark{"initial_mark"};
inline constexpr CollectionKind kRemark{"remark"};
inline constexpr CollectionKind kCleanup{"cleanup"};
/// A young collection that takes some old regions too.
inline constexpr CollectionKind kMixed{.name = "mixed", .is_young = true};

inline constexpr Cause kErgonomics{"Ergonomics"};
inline constexpr Cause kPermanentFull{"Permanent Generation Full"};
inline constexpr Cause kLastDitch{"Last ditch collection"};
inline constexpr Cause kCmsInitialMark{"CMS Initial Mark"};
inline constexpr Cause kCmsFinalRemark{"CMS Final Remark"};
inline constexpr Cause kEvacuationPause{"G1 Evacuation Pause"};
inline constexpr Cause kHumongousAllocation{"G1 Humongous Allocation"};
inline constexpr Cause kConcurrentCycle{"G1 Concurrent Cycle"};

inline constexpr SpaceRole kPermanent{"permanent", CountsAs::kApart};

// The steps of G1's young and mixed collections.
inline constexpr const char* kMergeStep = "Merge Heap Roots";
inline constexpr const char* kEvacuateStep = "Evacuate Collection Set";
inline constexpr const char* kFreeStep = "Post Evacuate Collection Set";

}  // namespace gclab::hotspot
