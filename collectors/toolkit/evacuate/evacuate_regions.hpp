// The copying kernel of evacuate.hpp, for a heap of regions: it empties the zones that are condemned.
#pragma once

#include <gclab/collectors/toolkit/evacuate/evacuate.hpp>
#include <gclab/collectors/toolkit/tables/zones.hpp>

namespace gclab {

struct RegionEvacuation {
  Span heap;  ///< What is committed.
  /// Ascending: those in use, or at least the condemned ones and the old ones that are remembered. Each goes
  /// by the traits of its first zone.
  std::span<const Span> regions;
  /// With its zones. Each that is free must be remembered, and so must each old one that is condemned.
  Barrier barrier;
  const CardTable& cards;
  const ObjectStarts& starts;

  /// Of the old regions that are not condemned, or are pinned and not unscanned. Their cards that are not
  /// clean are roots. Afterwards those that lead to a young or pinned object are precleaned, and the others
  /// clean; a copy's card is dirty if it leads to an old zone that is remembered.
  std::span<const CardStripe> stripes;
  /// Hears of each slot on those cards that leads to an old, remembered zone that is not being emptied.
  FunctionRef<void(Address slot, Ref target)> remember;

  Promoter& survivors;  ///< All workers share these two.
  Promoter& old;
  Bytes survivor_buffer = 32_KiB;
  Bytes promotion_buffer = 8_KiB;
  bool resizes_buffers = true;  ///< See Plab::suit().
  unsigned tenuring_threshold = Evacuation::kNeverTenure;
};

/// It adds Zones::kKept where objects are left in place. Call it between Workers::begin() and end().
GCLAB_API Evacuated evacuate(CollectionScope& collection, Workers& workers,
                             const RegionEvacuation& evacuation);

}  // namespace gclab
