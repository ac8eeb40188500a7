// The old regions that the mixed collections after a cycle will take: the most garbage first.
#pragma once

#include <deque>

#include "g1_flags.hpp"
#include "remembered_sets.hpp"

namespace gclab::g1 {

/// Changed only in pauses.
class Candidates {
 public:
  Candidates(const G1Flags& flags, const Regions& regions) : flags_{flags}, regions_{regions} {}

  /// Keeps those that are worth it, and has the barrier remember the references to them.
  void choose_among(std::vector<Region*> marked) {
    const Bytes size = regions_.region_size();
    std::erase_if(
        marked, [&](const Region* region) { return region->live() * 100 >= size * *flags_.live_threshold; });
    std::ranges::stable_sort(marked, {}, &Region::live);

    const std::size_t committed = regions_.census().committed;
    fewest_ = divide_up(marked.size(), std::max(*flags_.mixed_count, 1U));
    most_ = std::max(fewest_, divide_up(committed * *flags_.max_old_regions, 100));
    // As in JDK 17, the first collection's are kept however little they gain.
    for (Bytes waste; marked.size() > fewest_; marked.pop_back()) {
      waste += size - marked.back()->live();
      if (waste * 100 > size * committed * *flags_.heap_waste) break;
    }

    for (Region* const region : marked) {
      region->remembered_set =
          static_cast<std::uint8_t>(waiting_.size() * RememberedSets::kCount / marked.size());
      regions_.zones().change(region->zones(), Zones::kRemembered);
      waiting_.push_back(region);
    }
  }

  const std::deque<Region*>& waiting() const { return waiting_; }
  /// For one collection, if so many are left.
  std::size_t fewest() const { return std::min(fewest_, waiting_.size()); }
  std::size_t most() const { return std::min(most_, waiting_.size()); }

  std::vector<Region*> take(std::size_t count) {
    const auto end = waiting_.begin() + static_cast<std::ptrdiff_t>(count);
    std::vector<Region*> taken{waiting_.begin(), end};
    waiting_.erase(waiting_.begin(), end);
    return taken;
  }

  void drop_all() {
    for (const Region* region : take(waiting_.size()))
      regions_.zones().change(region->zones(), 0, Zones::kRemembered);
  }

 private:
  static std::size_t divide_up(std::size_t count, std::size_t by) { return (count + by - 1) / by; }

  const G1Flags& flags_;
  const Regions& regions_;
  std::deque<Region*> waiting_;
  std::size_t fewest_ = 0;
  std::size_t most_ = 0;
};

}  // namespace gclab::g1
