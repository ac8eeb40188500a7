#include <array>

#include <gclab/collectors/toolkit/compact/compaction_plan.hpp>

namespace gclab::detail {

void CompactionPlan::lay_out(std::span<const Address> regions, std::span<Space* const> spaces,
                             std::size_t dense_prefix, Overflow overflow) {
  for (Space* const space : spaces) space->clear();
  stationary_end_ = heap_end_;
  anything_moves_ = false;
  if (spaces.empty()) return;
  auto target = spaces.begin();
  Address next = (*target)->bottom();

  for (std::size_t index = 0; index < regions.size(); ++index) {
    const Address start = regions[index];
    Region& region = regions_[start];
    region.in_dense_prefix = index < dense_prefix;
    if (region.in_dense_prefix) region.live = kRegionSize;
    if (region.live == 0_B) continue;

    region.tail_destination = next;
    next += region.tail;
    const Bytes own = region.live - region.tail;
    if (own != 0_B) {
      // The last object that starts here may reach into the next region, and must fit whole.
      const Address end = start + kRegionSize;
      const LiveMap::Crossing& last = live_.crossing(end);
      const Bytes needed = own + (last.object ? last.end() - end : 0_B);
      while (needed > (*target)->end() - next) {
        (*target)->set_top(next);
        ++target;
        while (overflow == Overflow::kOwnSpace && !(*target)->range().contains(start)) ++target;
        next = (*target)->bottom();
      }
    }
    bases_[start] = next - region.tail;
    next += own;

    const bool starts_in_place = bases_[start] == start;
    region.moves = !region.in_dense_prefix && !(starts_in_place && region.dense == region.live);
    region.unread = region.moves;
    if (region.moves)
      stationary_end_ = std::min(stationary_end_, starts_in_place ? start + region.dense : start);
    anything_moves_ |= region.moves;
  }
  (*target)->set_top(next);
}

void CompactionPlan::lay_out_apart(std::span<const Address> regions, Space& space) {
  const Address top = space.top();
  lay_out(regions, std::array{&space}, 0, Overflow::kOwnSpace);
  moving_apart_ = anything_moves_ ? Span{stationary_end_, top} : Span{};
}

void CompactionPlan::pin(std::span<const Address> regions) const {
  for (const Address start : regions) bases_[start] = start;
}

}  // namespace gclab::detail
