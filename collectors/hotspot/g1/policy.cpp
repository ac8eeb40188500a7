#include "policy.hpp"

#include <bit>
#include <functional>

namespace gclab::g1 {
namespace {

constexpr std::uint64_t kDefaultGoalMs = 200;

}  // namespace

Policy::Policy(const HeapContext& heap, const Regions& regions, Candidates& candidates)
    : flags_{heap.flags.get<G1Flags>()},
      sizing_{heap.flags.get<SizingFlags>()},
      generation_flags_{heap.flags.get<GenerationFlags>()},
      regions_{regions},
      candidates_{candidates},
      goal_seconds_{static_cast<double>(
                        heap.flags.get<AdaptiveFlags>().pause_goal_ms.request().value_or(kDefaultGoalMs)) /
                    1000},
      max_threshold_{heap.sizes.max_tenuring_threshold} {
  plan(/*mixed=*/false);
}

bool Policy::allows_more_eden(const Regions::Census& census) const {
  const std::size_t eden = census.of(Role::kEden);
  return eden == 0 || (eden < eden_target_ && census.available() > kept_free_);
}

bool Policy::is_over_threshold(std::size_t more) const {
  const Regions::Census census = regions_.census();
  return (census.old() + more) * 100 > census.committed * *flags_.initiating_occupancy;
}

bool Policy::can_spare(std::size_t regions) const {
  const Regions::Census census = regions_.census();
  // A pause that can free no long run may only split one, and so make the first of them need a full
  // collection.
  if (census.of(Role::kHumongous) == 0) return true;
  const Bytes size = regions_.region_size();
  const Bytes copies =
      predictor_.bytes_to_copy({size * census.of(Role::kEden), size * census.of(Role::kSurvivor), old_due_});
  // One more, since survivors and old objects do not share a region.
  return regions + (copies == 0_B ? 0 : regions_.needed_for(copies) + 1) <= census.available();
}

CollectionSet Policy::choose() {
  CollectionSet set{.young = regions_.young()};
  for (const Region* region : set.young)
    (region->role == Role::kEden ? set.size.eden : set.size.survivors) += region->space.used();

  if (next_is_mixed()) {
    const std::size_t available = regions_.census().available();
    std::size_t count = 0;
    for (; count < candidates_.most(); ++count) {
      CollectionSetSize larger = set.size;
      larger.old += candidates_.waiting()[count]->live();
      const bool has_time = count < candidates_.fewest() || predictor_.seconds(larger) <= goal_seconds_;
      const bool has_room = count == 0 || regions_.needed_for(predictor_.bytes_to_copy(larger)) < available;
      if (!has_time || !has_room) break;
      set.size = larger;
    }
    set.old = candidates_.take(count);
  }
  set.predicted_seconds = predictor_.seconds(set.size);
  return set;
}

void Policy::learn(const CollectionSet& set, const Evacuated& evacuated, Pause& pause) {
  const Bytes desired =
      regions_.region_size() * survivor_limit_ * *generation_flags_.target_survivor_ratio / 100;
  threshold_ = evacuated.next_threshold(align_down(desired, kWord), max_threshold_, pause.last_collection());
  if (evacuated.failed) return;  // Its time says nothing about the next.
  predictor_.learn(set.size, {evacuated.copied, pause.last_interval().seconds(), evacuated.card_seconds});
}

void Policy::plan(bool mixed) {
  next_is_mixed_ = mixed && !candidates_.waiting().empty();
  const Regions::Census census = regions_.census();
  const Bytes size = regions_.region_size();
  const std::size_t survivors = census.of(Role::kSurvivor);
  const std::size_t reserve = (census.committed * *flags_.reserve + 99) / 100;

  old_due_ = 0_B;
  for (std::size_t index = 0; next_is_mixed_ && index < candidates_.fewest(); ++index)
    old_due_ += candidates_.waiting()[index]->live();
  const auto set_with = [&](std::size_t eden) {
    return CollectionSetSize{size * eden, size * survivors, old_due_};
  };
  const auto has_room = [&](std::size_t eden) {
    return eden + regions_.needed_for(predictor_.bytes_to_copy(set_with(eden))) <= census.available();
  };

  const auto [smallest, largest] = young_bounds(census.committed);
  const auto is_affordable = [&](std::size_t eden) {
    return eden + reserve <= census.of(Role::kFree) && predictor_.seconds(set_with(eden)) <= goal_seconds_;
  };
  // The largest that passes, by bisection: any smaller one passes too.
  std::size_t eden = 1;
  for (std::size_t step = std::bit_floor(largest); step > 0; step /= 2) {
    const std::size_t young = eden + step + survivors;
    if (young <= largest && has_room(eden + step) && (young <= smallest || is_affordable(eden + step)))
      eden += step;
  }

  eden_target_ = eden;
  kept_free_ = std::min(reserve, census.available() - std::min(eden, census.available()));
  survivor_limit_ = (eden + survivors + *sizing_.survivor_ratio - 1) / *sizing_.survivor_ratio;
}

std::pair<std::size_t, std::size_t> Policy::young_bounds(std::size_t committed) const {
  const std::optional<Bytes> least = sizing_.new_size.request();
  const std::optional<Bytes> most = sizing_.max_new_size.request();
  if (!least && !most && sizing_.new_ratio.given()) {
    const std::size_t fixed = committed / (std::size_t{*sizing_.new_ratio} + 1);
    return {fixed, fixed};
  }
  const std::size_t smallest = least ? *least / regions_.region_size() : committed * *flags_.min_young / 100;
  const std::size_t largest = most ? *most / regions_.region_size() : committed * *flags_.max_young / 100;
  return {smallest, least ? std::max(smallest, largest) : largest};
}

}  // namespace gclab::g1
