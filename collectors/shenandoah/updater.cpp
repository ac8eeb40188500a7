#include "updater.hpp"

#include "healer.hpp"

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
bool Updater::step(const Codec& codec, const CycleStep& step) {
  using Slot = typename Codec::Slot;
  using YoungHealer = Healer<Codec, false>;
  const auto update_whole = [&](Worker&, Region&, Span rest) {
    YoungHealer healer{codec, parts_};
    Address at = rest.start;
    for (const Address limit = RegionPackets::little_of(rest).end; at < limit;) {
      __builtin_prefetch((at + 1_KiB).as<void>());
      at += healer.offer_slots_of(Ref::at(at));
    }
    return at;
  };
  const auto update_marked = [&](Worker&, Region&, Span rest) {
    YoungHealer healer{codec, parts_};
    return parts_.live.visit_some(rest, [&](Ref object) { return healer.offer_slots_of(object); });
  };
  const auto update_slots = [&](Worker&, Region&, Span rest) {
    YoungHealer healer{codec, parts_};
    const Span some = RegionPackets::little_of(rest);
    for (Slot& slot : std::span{some.start.as<Slot>(), some.end.as<Slot>()}) healer.offer(slot);
    return some.end;
  };
  const auto update_old = [&](Worker&, Region&, Span rest) {
    Healer<Codec, true> healer{codec, parts_};
    const Span some = RegionPackets::little_of(rest);
    parts_.old_slots.scan(some, takes_all_slots_, [&](Address slot) { healer.offer(*slot.as<Slot>()); });
    return some.end;
  };
  const auto update_kept = [&] {
    if (kept_.empty()) return false;
    YoungHealer{codec, parts_}.offer_slots_of(kept_.back());
    kept_.pop_back();
    return true;
  };
  // The copies first, since they are still in the cache.
  return step.advance(whole_, "update", update_whole) && step.advance(old_, "update", update_old) &&
         step.advance(marked_, "update", update_marked) && step.advance(slots_, "update", update_slots) &&
         step.repeat(update_kept);
}

}  // namespace gclab::shenandoah
