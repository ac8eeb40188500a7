#include <gclab/collectors/kernels/detail/evacuation_run.hpp>

namespace gclab {
namespace {

/// Encloses the zones whose traits, as far as `asked` goes, are `wanted`.
Span hull_of(const Zones& zones, Span heap, Zones::Traits asked, Zones::Traits wanted) {
  const auto matches = [&](Address zone) { return (zones.traits(zone) & asked) == wanted; };
  while (!heap.empty() && !matches(heap.start)) heap.start += Zones::kSize;
  while (!heap.empty() && !matches(heap.end - Zones::kSize)) heap.end = heap.end - Zones::kSize;
  return heap;
}

/// Also encloses the zones around them that are not old, where survivors are likely to go. The weak tables
/// then find those among their recent entries.
Span condemned_and_free(const Zones& zones, Span heap) {
  Span hull{hull_of(zones, heap, Zones::kCondemned, Zones::kCondemned).start, heap.end};
  while (hull.start > heap.start && !zones.is(hull.start - Zones::kSize, Zones::kOld))
    hull.start = hull.start - Zones::kSize;
  return hull;
}

}  // namespace

Evacuated evacuate(CollectionScope& collection, Workers& workers, const RegionEvacuation& evacuation) {
  const Zones& zones = evacuation.barrier.zones;
  const Span young = hull_of(zones, evacuation.heap, Zones::kCondemned | Zones::kOld, Zones::kCondemned);
  constexpr Zones::Traits kTracked = Zones::kOld | Zones::kRemembered;
  const Span old = hull_of(zones, evacuation.heap, kTracked, kTracked);

  const HeapContext& heap = collection.pause().heap();
  const auto stripe = [&](std::size_t index) { return evacuation.stripes[index]; };
  const auto buffers = [&](unsigned /*worker*/) {
    const Bytes alignment = heap.sizes.object_alignment;
    return detail::CopyBuffers{
        {nullptr, &evacuation.survivors, align_down(evacuation.survivor_buffer, alignment)},
        {nullptr, &evacuation.old, align_down(evacuation.promotion_buffer, alignment)}};
  };
  const detail::EvacuationJob job{.copying = {.hull = condemned_and_free(zones, evacuation.heap),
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
