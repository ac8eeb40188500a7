// The old or the permanent generation under CMS: free lists for the holes below the top, and one pointer to
// bump above it.
//
// Invariant: under the lock, the space is blocks from bottom to top. From the initial mark to the end of the
// sweep, all that is handed out is marked, and what is promoted before the remark is also due for a rescan.
#pragma once

#include <deque>

#include "free_lists.hpp"
#include "mod_union.hpp"
#include "promotion_lists.hpp"

namespace gclab::cms {

/// What a cycle needs of new objects.
enum class NewObjects : std::uint8_t { kUnmarked, kMarkedAndRescanned, kMarked };

class FreeListSpace final : public OldAllocator {
 public:
  FreeListSpace(Generations& generations, OldSpace& old, const ModUnion& mod_union);

  Span allocate(Bytes size, Growth growth) override;
  void describe(SpaceUsage& usage) const override;
  bool begin_promotion(unsigned workers) override;
  Promoter& promoter(unsigned worker) override { return promoters_[worker]; }
  void end_promotion() override;

  /// For the background thread, which lets waiting mutators go first. It guards all that follows.
  std::unique_lock<Mutex> lock_politely() const;
  /// Any thread.
  bool lock_wanted() const { return waiting_.load(std::memory_order_relaxed) != 0; }

  const Space& space() const { return old_.space(); }
  const ForcedPaths& forced() const { return forced_; }
  FreeLists& lists() { return lists_; }
  void treat_new_objects(NewObjects treatment) { new_objects_ = treatment; }
  /// Frees whole blocks, none of them listed, as one. At the top, that lowers it.
  void release(Span run);

  /// Up to its top, in parts for the tables of cards.
  std::size_t stripe_count() const { return align_up(space().used(), kStripe) / kStripe; }
  Span stripe(std::size_t index) const {
    const Address start = space().bottom() + kStripe * index;
    return {start, std::min(start + kStripe, align_up(space().top(), ModUnion::kGrain))};
  }

  /// Since the heap was made.
  Bytes allocated() const { return allocated_; }
  /// An allocation or a promotion has expanded the space, since forget_growth().
  bool has_grown() const { return has_grown_; }
  void forget_growth() { has_grown_ = false; }

  Span to_sweep;  ///< What is left of all that lay below the top at the remark.
  Span to_reset;  ///< What may still have marks, once the sweep is over.

 private:
  friend class PromotionLists;
  static constexpr Bytes kStripe = 256_KiB;

  std::unique_lock<Mutex> lock() const;
  /// Under the lock: a large hole, then the top, then a small hole, and last an expansion.
  Span take(Bytes minimum, Bytes preferred, Growth growth);

  OldSpace& old_;
  const ForcedPaths& forced_;
  Workers& workers_;
  const LiveMap& live_;
  const ModUnion& mod_union_;
  Bytes largest_promotion_;

  mutable Mutex mutex_{"the lock on the free lists"};
  mutable std::atomic<unsigned> waiting_{0};  ///< Relaxed: it is a hint.
  FreeLists lists_;
  NewObjects new_objects_ = NewObjects::kUnmarked;
  Bytes allocated_;
  bool has_grown_ = false;

  // For one evacuation.
  std::deque<PromotionLists> promoters_;
  Address top_before_promotion_;
  bool fills_holes_ = false;
  bool fits_exactly_ = false;
};

}  // namespace gclab::cms
