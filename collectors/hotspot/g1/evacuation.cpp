#include "evacuation.hpp"

#include <algorithm>

namespace gclab::g1 {
namespace {

constexpr Bytes kStripeSize = 512_KiB;
/// An array with more references from old objects is left to marking: each pause would scan their cards.
constexpr std::size_t kMostReferences = 256;

std::vector<Region*> condemn_arrays(Parts& parts) {
  const Regions& regions = parts.regions;
  std::vector<Region*> arrays;
  for (Region* const array :
       regions.select([](const Region& region) { return region.role == Role::kHumongous; })) {
    const bool is_new = std::exchange(array->is_new, false);
    // Marking may hold an array of the snapshot among its tasks.
    const Zones::Traits traits = regions.zones().traits(array->space.bottom());
    if ((traits & (Zones::kRemembered | Zones::kInSnapshot)) != Zones::kRemembered || array->awaits_rebuild)
      continue;
    regions.zones().change(array->zones(), Zones::kCondemned);
    array->references = 0;
    arrays.push_back(array);
    // Reading all of a larger one might take longer than the rest of the pause.
    if (is_new && RememberedSets::has_slots(*array) &&
        regions.needed_for(array->space.used()) <= parts.policy.eden_target()) {
      regions.zones().change(array->zones(), Zones::kUnscanned);
      regions.cards().set(array->space.range(), Card::kClean);
    }
  }
  return arrays;
}

/// Returns how many it freed.
std::size_t free_dead_arrays(Regions& regions, const std::vector<Region*>& arrays) {
  std::size_t freed = 0;
  for (Region* const array : arrays) {
    if (regions.zones().is(array->space.bottom(), Zones::kKept)) {
      const Zones::Traits if_popular = array->references > kMostReferences ? Zones::kRemembered : 0;
      regions.zones().change(array->zones(), 0,
                             Zones::kCondemned | Zones::kKept | Zones::kUnscanned | if_popular);
    } else {
      regions.release(*array);
      ++freed;
    }
  }
  return freed;
}

/// The cards of the old regions that stay.
std::vector<CardStripe> stripes_of(Parts& parts) {
  if (Region* const open = parts.promotion.current()) parts.regions.starts().seal(open->space);
  std::vector<CardStripe> stripes;
  for (const Region* region : parts.regions.select_with_archive(&RememberedSets::has_slots)) {
    const Span objects = region->space.used_span();
    if (parts.regions.zones().is(objects.start,
                                 region->role == Role::kOld ? Zones::kCondemned : Zones::kUnscanned))
      continue;
    const Address end = align_up(objects.end, kCardSize);
    for (Address start = objects.start; start < end; start += kStripeSize)
      stripes.push_back({objects, {start, std::min(start + kStripeSize, end)}});
  }
  return stripes;
}

void merge_remembered_sets(Parts& parts, const CollectionSet& set, std::span<const CardStripe> stripes) {
  RememberedSets::Mask sets = 0;
  for (const Region* region : set.old) sets |= RememberedSets::mask_of(*region);
  parts.workers.for_each(
      {"merge remembered sets", Staff::kAll}, sets != 0 ? stripes.size() : 0,
      [&](Worker&, std::size_t index) { parts.remembered_sets.merge(stripes[index].cards, sets); });
}

Evacuated copy(Parts& parts, CollectionScope& collection, std::span<const CardStripe> stripes) {
  Regions& regions = parts.regions;
  std::size_t taken = 0;
  RegionFiller survivors{regions, [&] {
                           return regions.take_young(Role::kSurvivor, regions.nodes().here(),
                                                     [&](const Regions::Census&) {
                                                       return taken++ < parts.policy.survivor_limit();
                                                     });
                         }};
  const auto& flags = parts.heap.flags.get<GenerationFlags>();
  const auto buffer = [&](std::uint64_t words) { return std::min(kWord * words, regions.region_size() / 2); };
  const auto remember = [&](Address slot, Ref target) { parts.remembered_sets.add(slot, target); };
  std::vector<Span> in_use;
  for (const Region* region : regions.select([](const Region& one) { return one.role != Role::kTail; }))
    in_use.push_back(region->space.range());
  return evacuate(collection, parts.workers,
                  RegionEvacuation{.heap = regions.committed(),
                                   .regions = in_use,
                                   .barrier = parts.barrier(),
                                   .cards = regions.cards(),
                                   .starts = regions.starts(),
                                   .stripes = stripes,
                                   .remember = remember,
                                   .survivors = survivors,
                                   .old = parts.promotion,
                                   .survivor_buffer = buffer(*flags.young_plab_words),
                                   .promotion_buffer = buffer(*flags.old_plab_words),
                                   .tenuring_threshold = parts.policy.tenuring_threshold()});
}

/// Dead objects hold stale references, so all that was not kept becomes filler.
void keep_in_place(const Regions& regions, const Region& region) {
  Address hole = region.space.bottom();
  for (Address at = hole; at < region.space.top();) {
    const Header header = header_of(Ref::at(at));
    const Bytes size = (header.is_forwarded() ? header_of(header.forwardee()) : header).size();
    if (!header.is_forwarded() && header.is_kept()) {
      regions.starts().fill({std::exchange(hole, at + size), at});
      set_header(Ref::at(at), header.with_kept(false));
      regions.starts().record(at, size);
      regions.cards().set(Span::of(at, size), Card::kDirty);
    }
    at += size;
  }
  regions.starts().fill({hole, region.space.top()});
}

void free_or_keep(Parts& parts, std::vector<Region*> condemned) {
  const auto has_kept = [&](const Region* region) {
    for (Address zone = region->space.bottom(); zone < region->space.end(); zone += Zones::kSize) {
      if (parts.regions.zones().is(zone, Zones::kKept)) return true;
    }
    return false;
  };
  const auto first_empty = std::partition(condemned.begin(), condemned.end(), has_kept);
  const std::span failed{condemned.begin(), first_empty};
  parts.workers.for_each({"keep in place", Staff::kAll}, failed.size(),
                         [&](Worker&, std::size_t index) { keep_in_place(parts.regions, *failed[index]); });
  for (Region* const region : failed) parts.regions.make_old(*region);
  for (Region* const region : std::span{first_empty, condemned.end()}) parts.regions.release(*region);
}

}  // namespace

Evacuated evacuate(Parts& parts, CollectionScope& collection, const CollectionSet& set) {
  std::vector<Region*> condemned = set.young;
  condemned.insert(condemned.end(), set.old.begin(), set.old.end());
  for (const Region* region : condemned) parts.regions.zones().change(region->zones(), Zones::kCondemned);
  const std::vector<Region*> arrays = condemn_arrays(parts);

  const std::vector<CardStripe> stripes = stripes_of(parts);
  collection.time_step(hotspot::kMergeStep, [&] { merge_remembered_sets(parts, set, stripes); });
  Evacuated evacuated;
  collection.time_step(hotspot::kEvacuateStep, [&] { evacuated = copy(parts, collection, stripes); });
  collection.time_step(hotspot::kFreeStep, [&] { free_or_keep(parts, std::move(condemned)); });

  // What found no room became old with its region.
  collection.event().promoted = evacuated.promoted + evacuated.young_in_place;
  collection.event().collection_set = {set.old.size(), set.predicted_seconds, evacuated.cards,
                                       free_dead_arrays(parts.regions, arrays)};
  return evacuated;
}

}  // namespace gclab::g1
