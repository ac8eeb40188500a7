// Moves one region's live objects and updates their references.
//
// They are squeezed into a private buffer that fits the cache, updated there, and then copied out. A region
// is thus read without waiting for anything, and writing waits only for earlier regions to have been read.
// Without the buffer, a heap with little garbage would make each region wait for the one before to finish.
#pragma once

#include <algorithm>
#include <cstring>

#include <gclab/collectors/toolkit/compact/compaction_plan.hpp>
#include <gclab/collectors/toolkit/compact/squeeze.hpp>
#include <gclab/collectors/toolkit/spaces/old_space.hpp>
#include <gclab/collectors/toolkit/tables/object_stripes.hpp>
#include <gclab/collectors/toolkit/trace/condemned_range.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

/// Which objects go into the table of starts.
struct Recording {
  const ObjectStarts& starts;
  Address old_end;    ///< Those that land below this.
  bool anew = false;  ///< Even if nothing moves.
};

template <class Codec>
class RegionMover {
 public:
  using Slot = typename Codec::Slot;

  RegionMover(const Codec& codec, const CompactionPlan& plan, const Recording& recording, Squeeze squeeze)
      : codec_{codec},
        plan_{plan},
        starts_{recording.starts},
        old_end_{recording.old_end},
        records_anew_{recording.anew},
        stationary_end_{codec.encode(Ref::at(plan.stationary_end()))},
        moving_apart_{codec, plan.moving_apart()},
        squeeze_{squeeze} {}

  /// For objects outside the compaction. It writes only the slots that may change.
  void update_in_place(ObjectStripe stripe) const {
    stripe.for_each_holder<Codec>([this](std::span<Slot> slots) {
      update_slots(Address::of(slots.data()), Address::of(slots.data() + slots.size()));
    });
  }

  void move(Address start, Address buffer) const {
    CompactionPlan::Region& region = plan_.region(start);
    if (region.live == 0_B) return;
    if (!region.moves) {
      const bool has_gaps = region.dense != region.live;
      if (has_gaps) fill_gaps(start);
      if (has_gaps || records_anew_ || plan_.anything_moves()) update(start, region, start);
      return;
    }
    squeeze_(&plan_.live().bits(start), Span::of(start, kRegionSize), buffer);
    // Release, paired with write_out(): the reads above are over before anything lands here.
    std::atomic_ref{region.unread}.store(false, std::memory_order_release);
    update(start, region, buffer);
    write_out(buffer, Span::of(region.tail_destination, region.tail));
    write_out(buffer + region.tail, Span::of(plan_.destination(start), region.live - region.tail));
  }

 private:
  static constexpr Bytes kRegionSize = CompactionPlan::kRegionSize;

  /// Dead objects in the dense prefix hold stale references, so they must not stay objects.
  void fill_gaps(Address start) const {
    for_each_run(&plan_.live().bits(start), Span::of(start, kRegionSize), /*live=*/false, fill);
  }

  /// The region's live bytes are end to end at `contents`.
  void update(Address start, const CompactionPlan::Region& region, Address contents) const {
    const Address end = contents + region.live;
    if (region.tail != 0_B) {
      const auto [object, header] = plan_.live().crossing(start);
      const Address slots_end = slot_span<Codec>(object, header).end;
      if (slots_end > start) update_slots(contents, std::min(contents + (slots_end - start), end));
    }

    Address at = contents + region.tail;
    const Bytes to_destination = plan_.destination(start) - at;
    const bool lands_in_old = at + to_destination < old_end_;
    while (at < end) {
      const Ref object = Ref::at(at);
      const Header header = header_of(object);
      if (lands_in_old) starts_.record(at + to_destination, header.size());
      const Span slots = slot_span<Codec>(object, header);
      update_slots(slots.start, std::min(slots.end, end));
      at += header.size();
    }
  }

  void update_slots(Address start, Address end) const {
    for (Slot* slot = start.as<Slot>(); slot < end.as<Slot>(); ++slot) {
      // Null is below everything, and so stays too.
      const Slot value = codec_.without_immediate(*slot);
      if (value >= stationary_end_ || moving_apart_.contains(value))
        *slot = codec_.encode(plan_.forward_moving(codec_.decode_non_null(value)));
    }
  }

  void write_out(Address contents, Span destination) const {
    if (destination.empty()) return;
    for (Address under = align_down(destination.start, kRegionSize); under < destination.end;
         under += kRegionSize) {
      const std::atomic_ref unread{plan_.region(under).unread};
      for (unsigned round = 0; unread.load(std::memory_order_acquire); ++round) back_off(round);
    }
    std::memcpy(destination.start.as<void>(), contents.as<void>(), destination.size().count);
  }

  Codec codec_;
  CompactionPlan plan_;
  ObjectStarts starts_;
  Address old_end_;
  bool records_anew_;
  Slot stationary_end_;
  CondemnedRange<Codec> moving_apart_;
  Squeeze squeeze_;
};

}  // namespace gclab::detail
