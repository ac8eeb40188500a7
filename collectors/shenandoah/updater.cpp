#include "updater.hpp"

namespace gclab::shenandoah {

void Updater::add_whole(Region& region) {
  if (!region.is_humongous) return whole_.add(region, region.space.used_span());
  const Ref object = Ref::at(region.space.bottom());
  slots_.add(region, parts_.heap.memory.format().visit([&]<class Codec>(const Codec&) {
    return slot_span<Codec>(object, header_of(object));
  }));
}

void Updater::add_marked(Region& region) {
  region.is_humongous ? add_whole(region) : marked_.add(region, region.space.used_span());
}

void Updater::add_old(bool all_slots) {
  takes_all_slots_ = all_slots;
  old_ = RegionPackets{parts_.regions.select(kAnyOld)};
  old_.forget_if([](const Region& region) { return (region.traits & kCondemned) != 0; });
  parts_.kept.for_each([this](Ref object) { kept_.push_back(object); });
}

bool Updater::step(const CycleStep& step) {
  return parts_.heap.memory.format().visit([&](const auto& codec) { return this->step(codec, step); });
}

template <class Codec>
void Updater::heal(const Codec codec, typename Sieve<Codec>::Batch batch, bool holders_are_old) const {
  const RegionMap map = parts_.regions.map();
  // First, since each compare-and-swap waits for all loads before it.
  for (const auto& found : batch) prefetch(codec.decode_non_null(found.value).address());
  for (const auto [slot, value] : batch) {
    if (value == 0) continue;
    const Ref target = codec.decode_non_null(value);
    Ref place = target;
    if (!holders_are_old || map.has_any(target, kCondemned)) {
      place = settled_place(target, published_header(target));
      GCLAB_ASSERT(place, "a live slot leads to an object that was not evacuated");
      heal_slot(codec, *slot, target, place);
    }
    if (holders_are_old && map.has_any(place, kAnyYoung)) parts_.old_slots.dirty(Address::of(slot));
  }
}

template <class Codec>
bool Updater::step(const Codec& codec, const CycleStep& step) {
  using Slot = typename Codec::Slot;
  using Batch = typename Sieve<Codec>::Batch;
  const Address heap_start = parts_.heap.memory.reserved().start;
  const auto update_young = [&](auto walk) {
    return Sieve<Codec>{codec, heap_start, parts_.regions.map(), kCondemned}.run(
        walk, [&](Batch batch) { heal(codec, batch, /*holders_are_old=*/false); });
  };
  const auto offer_slots = [](Ref object, auto& offer) {
    const Header header = header_of(object);
    for (Slot& slot : slots_of<Codec>(object, header)) offer(slot);
    return header.size();
  };

  const auto update_whole = [&](Worker&, Region&, Span rest) {
    return update_young([&](auto offer) {
      Address at = rest.start;
      for (const Address limit = RegionPackets::little_of(rest).end; at < limit;) {
        prefetch(at + 1_KiB);
        at += offer_slots(Ref::at(at), offer);
      }
      return at;
    });
  };
  const auto update_marked = [&](Worker&, Region&, Span rest) {
    return update_young([&](auto offer) {
      return parts_.live.visit_some(rest, [&](Ref object) { return offer_slots(object, offer); });
    });
  };
  const auto update_slots = [&](Worker&, Region&, Span rest) {
    return update_young([some = RegionPackets::little_of(rest)](auto offer) {
      for (Slot& slot : std::span{some.start.as<Slot>(), some.end.as<Slot>()}) offer(slot);
      return some.end;
    });
  };
  const auto update_old = [&](Worker&, Region&, Span rest) {
    return Sieve<Codec>{codec, heap_start, parts_.regions.map(), kCondemned | kAnyYoung}.run(
        [&](auto offer) { return parts_.old_slots.scan_some<Slot>(rest, takes_all_slots_, offer); },
        [&](Batch batch) { heal(codec, batch, /*holders_are_old=*/true); });
  };
  const auto update_kept = [&] {
    if (kept_.empty()) return false;
    update_whole(step.workers()[0], parts_.regions.at(kept_.back().address()),
                 Span::of(kept_.back().address(), kWord));
    kept_.pop_back();
    return true;
  };
  // The copies first, since they are still in the cache.
  return step.advance(whole_, "update", update_whole) && step.advance(old_, "update", update_old) &&
         step.advance(marked_, "update", update_marked) && step.advance(slots_, "update", update_slots) &&
         step.repeat(update_kept);
}

}  // namespace gclab::shenandoah
