#include <gclab/collectors/hotspot/parallel/parallel_compact.hpp>

namespace gclab {
namespace {

constexpr std::uint64_t kFirstCompleteCollection = 3;
constexpr std::uint64_t kMostCollectionsBetweenComplete = 20;
constexpr std::size_t kRegionsPerPrefixStep = 512_KiB / Liveness::kRegionSize;

/// Among the prefixes that hold no more dead bytes than allowed, the one above which each byte moved
/// reclaims the most.
std::size_t best_dense_prefix(const Liveness& liveness, Bytes used, Bytes allowance) {
  std::size_t best = 0;
  double best_yield = 0;
  Bytes live_below;
  for (std::size_t regions = 0; regions < liveness.old_regions.size();
       live_below += liveness.old_regions[regions++]) {
    const Bytes dead_below = Liveness::kRegionSize * regions - live_below;
    if (dead_below > allowance) break;
    const double yield = real(used - liveness.old - dead_below) / real(liveness.old - live_below + kWord);
    if (regions % kRegionsPerPrefixStep == 0 && yield > best_yield) {
      best = regions;
      best_yield = yield;
    }
  }
  return best;
}

}  // namespace

void ParallelCompact::collect(CollectionScope& collection, DeadWood dead_wood) {
  ++collections_;
  const Space& old = generations_.old().space();
  generations_.compact(collection, Staff::kAll, Overflow::kOwnSpace,
                       [&](const Liveness& liveness) -> std::size_t {
                         if (dead_wood == DeadWood::kNone || collection.cause() == Cause::kExplicit ||
                             collections_ == kFirstCompleteCollection ||
                             collections_ - last_complete_ > kMostCollectionsBetweenComplete ||
                             liveness.old + liveness.young > old.capacity()) {
                           last_complete_ = collections_;
                           return 0;
                         }
                         return best_dense_prefix(liveness, old.used(), dead_allowance(liveness));
                       });
}

/// MarkSweepDeadRatio of the capacity when the generation is empty or full, and up to nine points more when
/// it is half full. Never so much that young objects find no room.
Bytes ParallelCompact::dead_allowance(const Liveness& liveness) const {
  const Flag<unsigned>& dead_ratio = generations_.flags().dead_ratio;
  const Bytes capacity = generations_.old().space().capacity();
  const double density = real(liveness.old) / real(capacity);
  const double percent = (dead_ratio.given() ? *dead_ratio : 1) + 9 * 4 * density * (1 - density);
  return std::min(whole_bytes(real(capacity) * percent / 100), capacity - liveness.old - liveness.young);
}

}  // namespace gclab
