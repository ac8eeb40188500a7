// The steps of a cycle, in their order. Each returns true when it is done.
#include <deque>

#include "cycle.hpp"

namespace gclab::shenandoah {

bool Cycle::plan_old_marking(const CycleStep& /*step*/) {
  CycleRequests& requests = parts_.pacing.requests();
  const bool is_requested = whole_ == Whole::kNone && requests.pending() && !parts_.old.is_on();
  starts_old_marking_ = is_requested ? parts_.regions.census().old != 0_B : old_.is_due();
  if (is_requested) {
    requests.note_begun();
    whole_ = starts_old_marking_ ? Whole::kMarksOld : Whole::kEvacuatesOld;
  }
  if (starts_old_marking_) old_.take_snapshot();
  return true;
}

bool Cycle::list_snapshot(const CycleStep& /*step*/) {
  snapshot_ = parts_.regions.select(kYoung);
  parts_.young.cover(spans_of(snapshot_));
  packets_ = RegionPackets{parts_.regions.select(kAnyOld)};
  return true;
}

// A slot that is overwritten before its card is scanned goes to the log, so no second table of cards is
// needed.
bool Cycle::scan_cards(const CycleStep& step) {
  Packets<Ref>& log = parts_.young.log();
  std::deque<Packets<Ref>::Writer> writers;
  while (writers.size() < step.workers().size()) writers.emplace_back(log);
  const auto scan = [&](Worker& worker, Region&, Span rest) {
    return parts_.heap.memory.format().visit([&]<class Codec>(const Codec& codec) {
      return Sieve<Codec>{codec, parts_.heap.memory.reserved().start, parts_.regions.map(), kAnyYoung}.run(
          [&](auto offer) {
            return parts_.old_slots.scan_some<typename Codec::Slot>(rest, /*all=*/false, offer);
          },
          [&](typename Sieve<Codec>::Batch batch) {
            for (const auto [slot, value] : batch) {
              if (value == 0) continue;
              parts_.old_slots.dirty(Address::of(slot));
              writers[worker.index()].add(codec.decode_non_null(value));
            }
          });
    });
  };
  const auto must_stop = [&] { return CycleStep::is_long(log) || step.must_yield(); };
  return step.repeat([&] {
    const bool is_done = packets_.step(step.workers(), "scan cards", must_stop, scan);
    for (Packets<Ref>::Writer& writer : writers) writer.flush();
    if (!is_done) parts_.young.mark_from_log(step);
    return !is_done;
  });
}

bool Cycle::count(const CycleStep& step) {
  if (packets_.empty()) packets_ = RegionPackets{snapshot_};
  return step.advance(packets_, "count", [this](Worker&, Region& region, Span rest) {
    region.live = parts_.live.live_bytes(rest);
    return rest.end;
  });
}

bool Cycle::choose(const CycleStep& /*step*/) {
  parts_.tenuring.learn(snapshot_);
  const Bytes freed = release_dead(parts_, snapshot_);
  collection_set_.choose(snapshot_, freed, /*is_urgent=*/whole_ != Whole::kNone || !is_concurrent_);
  packets_ = RegionPackets{collection_set_.condemned()};
  return true;
}

bool Cycle::evacuate(const CycleStep& step) {
  std::deque<Copier> copiers;
  while (copiers.size() < step.workers().size()) copiers.emplace_back(parts_, Copier::Owner::kWorker);
  const bool is_done = step.advance(packets_, "evacuate", [&](Worker& worker, Region& region, Span rest) {
    return copiers[worker.index()].evacuate_some(region, rest);
  });
  for (Copier& copier : copiers) copier.flush();
  return is_done;
}

bool Cycle::list_promoted(const CycleStep& /*step*/) {
  for (Region* const region : snapshot_) {
    if ((region->traits & kCondemned) != 0) continue;
    if (collection_set_.is_put_off(*region) || parts_.tenuring.age_for(*region) != 0) {
      region->age = std::min(region->age + 1, Header::kMaxAge);
      continue;
    }
    parts_.regions.relabel(*region, kPromoted | kInPlace);
    promoted_in_place_.add(region->live.count);
  }
  for (Region* const region : parts_.regions.select(kPromoted)) {
    const Span newly_old{std::exchange(region->recorded, region->space.top()), region->space.top()};
    if (!newly_old.empty()) packets_.add(*region, newly_old);
  }
  return true;
}

bool Cycle::record_promoted(const CycleStep& step) {
  return step.advance(packets_, "record",
                      [this](Worker&, Region& region, Span rest) { return record_some(region, rest); });
}

[[gnu::flatten]] Address Cycle::record_some(const Region& region, Span rest) const {
  const OldSlots& slots = parts_.old_slots;
  Address end = rest.start;
  if ((region.traits & kInPlace) != 0) {
    end = parts_.live.visit_some(rest, [&](Ref object) { return slots.record(object); });
  } else {
    while (end < RegionPackets::little_of(rest).end) end += slots.record(Ref::at(end));
  }
  slots.dirty_all({rest.start, end});
  return end;
}

bool Cycle::list_holders(const CycleStep& /*step*/) {
  tables_updated_ = 0;
  packets_ = RegionPackets{snapshot_};
  if (collection_set_.condemned().empty()) return true;
  for (Region* const region : parts_.survivors.retire()) updater_.add_whole(*region);
  for (Region* const region : std::exchange(fresh_, {})) updater_.add_whole(*region);
  for (Region* const region : snapshot_) {
    if (region->traits == kYoung) updater_.add_marked(*region);
  }
  updater_.add_old(collection_set_.has_old());
  for (Region* const region : collection_set_.condemned()) {
    if ((region->traits & kAnyOld) != 0) packets_.add(*region, region->space.used_span());
  }
  return true;
}

bool Cycle::update_weak_tables(const CycleStep& step) {
  return step.repeat([&] {
    if (tables_updated_ == collection_set_.condemned().size()) return false;
    step.update_weak_tables(collection_set_.condemned()[tables_updated_++]->space.used_span(),
                            [](Ref object) { return settled_place(object, published_header(object)); });
    return true;
  });
}

bool Cycle::clear_marks(const CycleStep& step) {
  return step.advance(packets_, "clear marks", [this](Worker&, Region& region, Span rest) {
    parts_.live.clear(rest);
    if ((region.traits & kOldSnapshot) != 0) parts_.old_slots.forget(rest);
    if ((region.traits & kInPlace) != 0) parts_.regions.relabel(region, kPromoted);
    return rest.end;
  });
}

// A region that keeps an object stays in use. If it is old, it is as good as newly promoted.
bool Cycle::retain_kept(const CycleStep& step) {
  return step.repeat([this] {
    Packets<Ref>::Packet packet;
    if (!parts_.kept.take(packet)) return false;
    for (const Ref object : packet) {
      change_header(object, [](Header header) { return header.with_kept(false); });
      Region& region = parts_.regions.at(object.address());
      const bool is_old = (region.traits & kAnyOld) != 0;
      if ((region.traits & kCondemned) != 0) parts_.regions.relabel(region, is_old ? kPromoted : kYoung);
      if (is_old) parts_.old_slots.dirty_all(Span::of(object.address(), parts_.old_slots.record(object)));
    }
    return true;
  });
}

bool Cycle::release(const CycleStep& /*step*/) {
  for (Region* const region : collection_set_.condemned()) {
    if ((region->traits & kCondemned) != 0) parts_.regions.release(*region);
  }
  parts_.regions.set_in_cycle(false);
  cycles_.add();
  if (collection_set_.has_old()) {
    mixed_cycles_.add();
    old_.note_settled();
  }
  const bool goes_on = collection_set_.has_old() && collection_set_.has_candidates();
  collection_set_.clear();
  if (whole_ == Whole::kEvacuatesOld && !goes_on) {
    whole_ = Whole::kNone;
    parts_.pacing.requests().note_finished();
  }
  settle_sizes();
  parts_.pacing.note_end(is_concurrent_, collection_set_.has_candidates());
  return true;
}

bool Cycle::mark_old(const CycleStep& step) { return parts_.old.mark(step); }

bool Cycle::begin_old_sweep(const CycleStep& /*step*/) {
  old_.begin_sweep();
  return true;
}

bool Cycle::end_old_sweep(const CycleStep& /*step*/) {
  if (whole_ == Whole::kMarksOld) whole_ = Whole::kEvacuatesOld;
  old_.end_sweep(/*is_urgent=*/whole_ != Whole::kNone);
  old_markings_.add();
  parts_.regions.tally();
  parts_.pacing.expect_mixed(collection_set_.has_candidates());
  return true;
}

}  // namespace gclab::shenandoah
