// Moves one region's live objects and updates their references.
//
// They are squeezed into a private buffer that fits the cache, updated there, and then copied out. A region
// is thus read without waiting for anything, and writing waits only for earlier regions to have been read.
// Without the buffer, a heap with little garbage would make each region wait for the one before to finish.
#pragma once

#include <algorithm>
#include <cstring>

#include <gclab/collectors/toolkit/compact/compaction_plan.hpp>
#include <gclab/collectors/toolkit/compact/slot_updater.hpp>
#include <gclab/collectors/toolkit/compact/squeeze.hpp>
#include <gclab/collectors/toolkit/spaces/old_space.hpp>
#include <gclab/collectors/toolkit/tables/object_stripes.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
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
  RegionMover(const Codec& codec, const CompactionPlan& plan, const Recording& recording,
              const Instructions& instructions, Squeeze squeeze)
      : updater_{codec, plan},
        instructions_{instructions},
        plan_{plan},
        starts_{recording.starts},
        old_end_{recording.old_end},
        records_anew_{recording.anew},
        squeeze_{squeeze} {}

  /// For objects outside the compaction.
  void update_in_place(ObjectStripe stripe) const {
    stripe.for_each_holder<Codec>([this](auto slots) {
      updater_.update_slots(Span::of(Address::of(slots.data()), Bytes{slots.size_bytes()}));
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
      if (slots_end > start)
        instructions_.run([&] {
          SlotUpdater{updater_}.update_slots({contents, std::min(contents + (slots_end - start), end)});
        });
    }

    const Span objects{contents + region.tail, end};
    const Bytes to_destination = plan_.destination(start) - objects.start;
    const bool lands_in_old = objects.start + to_destination < old_end_;
    instructions_.run([&] {
      // Copies on the stack, which the compiler knows that no slot aliases.
      SlotUpdater{updater_}.update_objects(objects, [=, starts = starts_](Address object, Bytes size) {
        if (lands_in_old) starts.record(object + to_destination, size);
      });
    });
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

  SlotUpdater<Codec> updater_;
  Instructions instructions_;
  CompactionPlan plan_;
  ObjectStarts starts_;
  Address old_end_;
  bool records_anew_;
  Squeeze squeeze_;
};

}  // namespace gclab::detail
