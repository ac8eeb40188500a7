#include <gclab/collectors/toolkit/evacuate/evacuation_run.hpp>
#include <gclab/core/base/check.hpp>

namespace gclab {
namespace {

/// Encloses the regions whose traits, as far as `asked` goes, are `wanted`.
Span hull_of(const RegionEvacuation& evacuation, Zones::Traits asked, Zones::Traits wanted) {
  Span hull{evacuation.heap.end, evacuation.heap.end};
  for (const Span region : evacuation.regions) {
    if ((Zones{evacuation.barrier}.traits(region.start) & asked) == wanted)
      hull = {std::min(hull.start, region.start), region.end};
  }
  return hull;
}

/// From the last old region below the condemned ones to the heap's end. Survivors are likely to stay in that,
/// so the weak tables find them among their recent entries.
Span condemned_and_free(const RegionEvacuation& evacuation) {
  Span hull = evacuation.heap;
  for (const Span region : evacuation.regions) {
    if (Zones{evacuation.barrier}.is(region.start, Zones::kCondemned)) break;
    if (Zones{evacuation.barrier}.is(region.start, Zones::kOld)) hull.start = region.end;
  }
  return hull;
}

/// Regions that are left out would have their references on cards ignored.
bool covers_stripes(const RegionEvacuation& evacuation) {
  const auto is_in_heap = [&](const CardStripe& stripe) {
    return evacuation.heap.contains(stripe.cards.start);
  };
  if (evacuation.regions.empty()) return std::ranges::none_of(evacuation.stripes, is_in_heap);
  return std::ranges::is_sorted(evacuation.regions, {}, &Span::start);
}

}  // namespace

Evacuated evacuate(CollectionScope& collection, Workers& workers, const RegionEvacuation& evacuation) {
  GCLAB_CHECK(covers_stripes(evacuation), "RegionEvacuation::regions lists the regions in use, ascending");
  const Span young = hull_of(evacuation, Zones::kCondemned | Zones::kOld, Zones::kCondemned);
  constexpr Zones::Traits kTracked = Zones::kOld | Zones::kRemembered;
  const Span old = hull_of(evacuation, kTracked, kTracked);

  const HeapContext& heap = collection.pause().heap();
  const auto stripe = [&](std::size_t index) { return evacuation.stripes[index]; };
  const auto buffers = [&](unsigned /*worker*/) {
    const Bytes alignment = heap.sizes.object_alignment;
    return detail::CopyBuffers{
        {nullptr, &evacuation.survivors, align_down(evacuation.survivor_buffer, alignment)},
        {nullptr, &evacuation.old, align_down(evacuation.promotion_buffer, alignment)}};
  };
  const detail::EvacuationJob job{.copying = {.hull = condemned_and_free(evacuation),
                                              .barrier = evacuation.barrier,
                                              .starts = &evacuation.starts,
                                              .tenuring_threshold = evacuation.tenuring_threshold},
                                  .buffers = buffers,
                                  .cards = &evacuation.cards,
                                  .stripe_count = evacuation.stripes.size(),
                                  .stripe = stripe,
                                  .times_cards = true,
                                  .failure = ForcedPath::kEvacuationFailure};
  return heap.memory.format().visit([&]<class Codec>(const Codec& codec) {
    return detail::EvacuationRun{codec, detail::InZones{codec, evacuation, young, old}, collection, workers,
                                 job}
        .run();
  });
}

}  // namespace gclab
