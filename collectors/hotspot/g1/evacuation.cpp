#include "evacuation.hpp"

#include <algorithm>

namespace gclab::g1 {
namespace {

constexpr Bytes kSmallestStripe = 16_KiB;
constexpr std::size_t kStripesPerWorker = 16;

std::vector<Region*> condemn_arrays(Parts& parts) {
  const Regions& regions = parts.regions;
  std::vector<Region*> arrays;
  for (Region* const array : regions.humongous()) {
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
      const Zones::Traits if_popular =
          array->references > RememberedSets::kMostReferences ? Zones::kRemembered : 0;
      regions.zones().change(array->zones(), 0,
                             Zones::kCondemned | Zones::kKept | Zones::kUnscanned | if_popular);
    } else {
      regions.release(*array);
      ++freed;
    }
  }
  return freed;
}

/// So that each worker gets some, though they be few zones with a slot to follow in every word.
std::vector<CardStripe> cut_for(unsigned workers, const std::vector<CardStripe>& zones) {
  const Bytes fair{std::bit_floor((Zones::kSize * zones.size() / (kStripesPerWorker * workers)).count)};
  const Bytes size = std::clamp(fair, kSmallestStripe, Zones::kSize / 2);
  std::vector<CardStripe> stripes;
  stripes.reserve(Zones::kSize * zones.size() / size);
  for (const auto& [objects, cards] : zones) {
    for (Address start = cards.start; start < cards.end; start += size)
      stripes.push_back({objects, {start, std::min(start + size, cards.end)}});
  }
  return stripes;
}

/// The cards of the old regions that stay. Unless `all`, those of clean zones are left out. The trace cleans
/// them.
std::vector<CardStripe> stripes_of(Parts& parts, bool all) {
  Regions& regions = parts.regions;
  if (Region* const open = parts.promotion.current()) regions.starts().seal(open->space);
  std::vector<CardStripe> stripes;
  const Region* region = &regions.archive();
  const auto add = [&](Address zone) {
    if (zone >= region->space.end()) region = &regions.holding(zone);
    const Span objects = region->space.used_span();
    if (regions.zones().is(objects.start, region->role == Role::kOld ? Zones::kCondemned : Zones::kUnscanned))
      return;
    regions.zones().change(Span::of(zone, Zones::kSize), Zones::kClean);
    if (!RememberedSets::has_slots(*region)) return;
    const Span cards{std::max(zone, objects.start),
                     std::min(align_up(objects.end, kCardSize), zone + Zones::kSize)};
    if (cards.start < cards.end) stripes.push_back({objects, cards});
  };
  for (const Span part : {region->space.used_span(), regions.committed()})
    regions.zones().for_each(part, Zones::kOld | (all ? 0 : Zones::kClean), Zones::kOld, add);
  return cut_for(parts.workers.active(), stripes);
}

void merge_remembered_sets(Parts& parts, const CollectionSet& set, std::span<const CardStripe> stripes) {
  RememberedSets::Mask sets = 0;
  for (const Region* region : set.old) sets |= RememberedSets::mask_of(*region);
  parts.workers.for_each(
      {"merge remembered sets", Staff::kAll}, sets != 0 ? stripes.size() : 0,
      [&](Worker&, std::size_t index) { parts.remembered_sets.merge(stripes[index].cards, sets); });
}

Evacuated copy(Parts& parts, CollectionScope& collection, std::span<const CardStripe> stripes,
               const std::vector<Region*>& condemned) {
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
  std::vector<Span> concerned;
  const auto add = [&](const auto& some) {
    for (const Region* region : some) concerned.push_back(region->space.range());
  };
  add(condemned);
  add(parts.candidates.waiting());
  add(regions.humongous());
  std::ranges::sort(concerned, {}, &Span::start);
  return evacuate(collection, parts.workers,
                  RegionEvacuation{.heap = regions.committed(),
                                   .regions = concerned,
                                   .barrier = parts.barrier(),
                                   .cards = regions.cards(),
                                   .starts = regions.starts(),
                                   .stripes = stripes,
                                   .remember = remember,
                                   .survivors = survivors,
                                   .old = parts.promotion,
                                   .survivor_buffer = buffer(*flags.young_plab_words),
                                   .promotion_buffer = buffer(*flags.old_plab_words),
                                   .resizes_buffers = *flags.resize_plab,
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

  const std::vector<CardStripe> stripes = stripes_of(parts, /*all=*/!set.old.empty());
  collection.time_step(hotspot::kMergeStep, [&] { merge_remembered_sets(parts, set, stripes); });
  Evacuated evacuated;
  collection.time_step(hotspot::kEvacuateStep,
                       [&] { evacuated = copy(parts, collection, stripes, condemned); });
  collection.time_step(hotspot::kFreeStep, [&] { free_or_keep(parts, std::move(condemned)); });

  // What found no room became old with its region.
  collection.event().promoted = evacuated.promoted + evacuated.young_in_place;
  collection.event().collection_set = {set.old.size(), set.predicted_seconds, evacuated.cards,
                                       free_dead_arrays(parts.regions, arrays)};
  parts.regions.settle(parts.promotion.current());
  return evacuated;
}

}  // namespace gclab::g1
