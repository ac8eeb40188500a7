#include <gclab/collectors/toolkit/evacuate/card_trace.hpp>
#include <gclab/collectors/toolkit/evacuate/evacuate_regions.hpp>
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

/// The card scanner's filter.
template <class Codec>
struct CondemnedZones {
  using Slot = typename Codec::Slot;

  std::uint64_t mask_of(const Slot* values) const {
    std::uint64_t mask = young.mask_of(values);
    for (std::uint64_t rest = has_old ? old.mask_of(values) : 0; rest != 0; rest &= rest - 1) {
      const int index = std::countr_zero(rest);
      mask |= std::uint64_t{zones.is(codec.decode_non_null(values[index]).address(), Zones::kRemembered)}
              << index;
    }
    return mask;
  }

  bool is_due_on_card(Slot* slot) const {
    const Ref target = codec.decode_non_null(*slot);
    const bool is_condemned = zones.is(target.address(), Zones::kCondemned);
    if (zones.is(target.address(), Zones::kOld | Zones::kRemembered) &&
        (!is_condemned || zones.is(target.address(), Zones::kPinned)))
      remember(Address::of(slot), target);
    return is_condemned;
  }

  Codec codec;
  Zones zones;
  detail::CondemnedRange<Codec> young;  ///< Encloses the young zones that are condemned.
  detail::CondemnedRange<Codec> old;    ///< Encloses the old ones that are remembered.
  bool has_old;
  FunctionRef<void(Address, Ref)> remember;
};

template <class Codec>
struct InZones : detail::CardPolicy {
  using Slot = typename Codec::Slot;

  /// A pinned zone's object is marked in the zone, since the scanners of its cards read its header meanwhile.
  Fate fate_of(Ref object) const {
    return !is(object, Zones::kCondemned) ? Fate::kSkip
           : is(object, Zones::kPinned)   ? Fate::kMark
                                          : Fate::kCopy;
  }

  bool is_due(Slot value, Slot* slot) const {
    if (value == 0) return false;
    const Ref target = condemned.codec.decode_non_null(value);
    const Zones::Traits traits = zones().traits(target.address());
    if ((traits & Zones::kCondemned) != 0) return true;
    if ((traits & Zones::kRemembered) != 0) [[unlikely]]
      barrier_.after_store(Address::of(slot), target);
    return false;
  }

  bool was_old(Ref object) const { return is(object, Zones::kOld); }
  void note_pinned(Ref object, Header header) const { try_mark(object, header); }
  bool try_mark(Ref object, Header /*header*/) const {
    return zones().try_add(object.address(), Zones::kKept);
  }
  bool is_marked(Ref object) const { return is(object, Zones::kKept); }
  bool scans(Ref object) const { return is(object, Zones::kUnscanned); }

  Zones zones() const { return Zones{barrier_}; }
  bool is(Ref object, Zones::Traits traits) const { return zones().is(object.address(), traits); }

  CondemnedZones<Codec> condemned;
};

}  // namespace

Evacuated evacuate(CollectionScope& collection, Workers& workers, const RegionEvacuation& evacuation) {
  GCLAB_CHECK(std::ranges::is_sorted(evacuation.regions, {}, &Span::start),
              "RegionEvacuation::regions must ascend");
  const Span young = hull_of(evacuation, Zones::kCondemned | Zones::kOld, Zones::kCondemned);
  constexpr Zones::Traits kTracked = Zones::kOld | Zones::kRemembered;
  const Span old = hull_of(evacuation, kTracked, kTracked);

  const HeapContext& heap = collection.pause().heap();
  const auto stripe = [&](std::size_t index) { return evacuation.stripes[index]; };
  const auto plabs = [&](unsigned /*worker*/) {
    const Bytes alignment = heap.sizes.object_alignment;
    const unsigned sharers = evacuation.resizes_buffers ? workers.active() : 1;
    return Plabs{Plab{evacuation.survivors, align_down(evacuation.survivor_buffer, alignment)}.suit(sharers),
                 Plab{evacuation.old, align_down(evacuation.promotion_buffer, alignment)}.suit(sharers)};
  };
  const Zones zones{evacuation.barrier};
  Tracing tracing{.slot_tasks = evacuation.stripes.size(),
                  .tenuring_threshold = evacuation.tenuring_threshold,
                  .failure = ForcedPath::kEvacuationFailure};
  std::ranges::copy_if(evacuation.regions, std::back_inserter(tracing.condemned),
                       [&](Span region) { return zones.is(region.start, Zones::kCondemned); });
  return heap.memory.format().visit([&]<class Codec>(const Codec& codec) {
    const InZones<Codec> policy{
        {evacuation.barrier, &evacuation.starts, plabs},
        {codec, zones, {codec, young}, {codec, old}, !old.empty(), evacuation.remember}};
    return detail::trace_from_cards(
        codec, collection, workers, policy, std::move(tracing),
        {&evacuation.cards, &evacuation.starts, stripe, /*fills_holes=*/false, /*timed=*/true});
  });
}

}  // namespace gclab
