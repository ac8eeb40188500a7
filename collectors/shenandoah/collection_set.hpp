// Which regions a cycle evacuates: those with the least that is live, as far as the free memory can take it.
#pragma once

#include "parts.hpp"

namespace gclab::shenandoah {

class CollectionSet {
 public:
  explicit CollectionSet(Parts& parts) : parts_{parts} {}

  const RegionList& condemned() const { return condemned_; }
  bool has_old() const { return has_old_; }
  bool has_candidates() const { return !candidates_.empty(); }

  /// After an old marking. Unless the need `is_urgent`, a little garbage is not worth updating all old slots.
  void nominate(const RegionList& old, bool is_urgent) {
    candidates_ = sparse_ones(old, is_urgent ? kUrgentGarbage : *parts_.flags.old_garbage);
    if (!is_urgent) forget_if_little();
  }
  void forget_candidates() { candidates_.clear(); }

  /// After a young marking, which has `freed` some regions at once. It also sets aside room for the copies.
  void choose(const RegionList& young, Bytes freed, bool is_urgent) {
    RegionList sparse = sparse_ones(young, *parts_.flags.garbage);
    is_put_off_ = !is_urgent && !parts_.flags.is_aggressive() && candidates_.empty() &&
                  freed * 100 > (freed + garbage_in(sparse)) * *parts_.flags.immediate;
    if (is_put_off_) return;

    const Regions::Census census = parts_.regions.census();
    const Bytes room = census.free() + census.uncommitted;
    const Bytes budget = std::min(room, std::max(census.reserve, room * 3 / 4)) * 9 / 10;
    Bytes live;
    const auto condemn_from = [&](RegionList& regions, Bytes limit) {
      for (; !regions.empty() && live + regions.back()->live <= limit; regions.pop_back()) {
        live += regions.back()->live;
        parts_.regions.relabel(*regions.back(), regions.back()->traits | kCondemned);
        condemned_.push_back(regions.back());
      }
    };
    condemn_from(sparse, budget);
    const std::size_t young_ones = condemned_.size();
    // The young regions wait for the old ones, so a cycle takes only some.
    condemn_from(candidates_,
                 std::min(budget, live + std::max(census.committed / 4, parts_.regions.region_size())));
    has_old_ = condemned_.size() > young_ones;
    if (!is_urgent && !parts_.flags.is_aggressive()) forget_if_little();

    // In the order of allocation, as far as that is known.
    std::ranges::sort(condemned_, std::greater{});
    parts_.regions.set_reserve(std::min(room, live * 10 / 9 + parts_.regions.region_size()));
  }
  /// Whether a young region is sparse, but waits for a cycle that has more to gain.
  bool is_put_off(const Region& region) const {
    return is_put_off_ && is_sparse(region, *parts_.flags.garbage);
  }
  void clear() {
    condemned_.clear();
    has_old_ = false;
  }

 private:
  static constexpr unsigned kUrgentGarbage = 10;

  static bool is_sparse(const Region& region, unsigned garbage_percent) {
    return !region.is_humongous && region.live * 100 <= region.space.capacity() * (100 - garbage_percent);
  }
  static Bytes garbage_in(const RegionList& regions) {
    Bytes garbage;
    for (const Region* region : regions) garbage += region->space.capacity() - region->live;
    return garbage;
  }
  void forget_if_little() {
    if (garbage_in(candidates_) < parts_.regions.census().committed / 16) forget_candidates();
  }
  /// The sparsest last.
  RegionList sparse_ones(RegionList regions, unsigned garbage_percent) const {
    if (parts_.flags.is_aggressive()) garbage_percent = 0;
    std::erase_if(regions, [&](const Region* region) { return !is_sparse(*region, garbage_percent); });
    std::ranges::sort(regions, std::greater{}, &Region::live);
    return regions;
  }

  Parts& parts_;
  RegionList condemned_;
  bool has_old_ = false;
  bool is_put_off_ = false;
  RegionList candidates_;  ///< Old ones, whose marks are those of the last old marking.
};

}  // namespace gclab::shenandoah
