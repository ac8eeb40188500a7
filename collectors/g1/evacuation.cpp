#include <functional>

#include <gclab/collectors/g1/evacuation.hpp>

namespace gclab::g1 {
namespace {

constexpr Bytes kStripeSize = 512_KiB;
/// An array with more references from old objects is left to marking, since each pause would scan their
/// cards.
constexpr std::size_t kMostReferences = 256;

/// The cards of the old regions that stay.
std::vector<CardStripe> stripes_of(Parts& parts) {
  // No card that is scanned may gain promoted objects.
  if (Region* const open = parts.promotion.current()) {
    const Address top = open->space.top();
    parts.regions.starts().fill(open->space.claim(align_up(top, kCardSize) - top));
  }
  std::vector<CardStripe> stripes;
  for (const Region* region : parts.regions.select(&RememberedSets::has_slots)) {
    const Span objects = region->space.used_span();
    if (region->role == Role::kOld && parts.regions.zones().is(objects.start, Zones::kCondemned)) continue;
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
  return evacuate(collection, parts.workers,
                  RegionEvacuation{.heap = regions.committed(),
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
  const auto failed = std::ranges::partition(condemned, std::not_fn(has_kept));
  parts.workers.for_each({"keep in place", Staff::kAll}, failed.size(), [&](Worker&, std::size_t index) {
    keep_in_place(parts.regions, *failed[static_cast<std::ptrdiff_t>(index)]);
  });
  for (Region* const region : failed) parts.regions.make_old(*region);
  for (Region* const region : std::span{condemned.begin(), failed.begin()}) parts.regions.release(*region);
}

}  // namespace

Evacuated evacuate(Parts& parts, CollectionScope& collection, const CollectionSet& set,
                   bool may_reclaim_arrays) {
  const Zones& zones = parts.regions.zones();
  std::vector<Region*> condemned = set.young;
  condemned.insert(condemned.end(), set.old.begin(), set.old.end());
  for (const Region* region : condemned) zones.change(region->zones(), Zones::kCondemned);
  // Marking may hold an array of the snapshot among its tasks.
  const std::vector<Region*> arrays = parts.regions.select([&](const Region& region) {
    const Address at = region.space.bottom();
    return may_reclaim_arrays && zones.is(at, Zones::kPinned | Zones::kRemembered) &&
           !zones.is(at, Zones::kInSnapshot);
  });
  for (Region* const array : arrays) {
    zones.change(array->zones(), Zones::kCondemned);
    array->references = 0;
  }

  const std::vector<CardStripe> stripes = stripes_of(parts);
  collection.time_step(kMergeStep, [&] { merge_remembered_sets(parts, set, stripes); });
  Evacuated evacuated;
  collection.time_step(kEvacuateStep, [&] { evacuated = copy(parts, collection, stripes); });
  collection.time_step(kFreeStep, [&] { free_or_keep(parts, std::move(condemned)); });

  CollectionSetFigures figures{set.old.size(), set.predicted_seconds, evacuated.cards};
  for (Region* const array : arrays) {
    if (zones.is(array->space.bottom(), Zones::kKept)) {
      const bool is_popular = array->references > kMostReferences;
      zones.change(array->zones(), 0,
                   Zones::kCondemned | Zones::kKept | (is_popular ? Zones::kRemembered : 0));
    } else {
      parts.regions.release(*array);
      ++figures.humongous_reclaimed;
    }
  }
  collection.event().collection_set = figures;
  return evacuated;
}

}  // namespace gclab::g1
