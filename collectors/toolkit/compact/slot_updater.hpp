// Gives slots the addresses that their objects will have after a compaction.
//
// Whether an object has slots, and whether one is null or leads to an object that stays, is often
// unpredictable. So slots are listed, then sifted, then forwarded, each in a loop with no branch on that.
// The last loop also overlaps its misses in the plan's tables.
#pragma once

#include <array>
#include <cstring>
#include <numeric>
#include <span>

#include <gclab/collectors/toolkit/compact/compaction_plan.hpp>
#include <gclab/collectors/toolkit/trace/condemned_range.hpp>
#include <gclab/core/base/cache_lines.hpp>

namespace gclab::detail {

/// It writes only the slots that may change.
template <class Codec>
class SlotUpdater {
 public:
  using Slot = typename Codec::Slot;

  SlotUpdater(const Codec& codec, const CompactionPlan& plan)
      : codec_{codec},
        plan_{plan},
        stationary_end_{codec.encode(Ref::at(plan.stationary_end()))},
        moving_apart_{codec, plan.moving_apart()},
        lowest_moving_{plan.moving_apart().empty() ? stationary_end_
                                                   : codec.encode(Ref::at(plan.moving_apart().start))} {}

  void update_slots(Span slots) const {
    for (Address start = slots.start; start < slots.end; start += kSlotSize * kBatch) {
      const std::size_t count = std::min((slots.end - start) / kSlotSize, kBatch);
      Batch batch;
      update(start.as<Slot>(), count, batch, [](std::size_t index) { return static_cast<Index>(index); });
    }
  }

  /// The objects lie end to end in at most a region. Of the last, only the slots within that are updated.
  /// Calls `note(Address, Bytes)` for each.
  template <class Note>
  void update_objects(Span objects, Note note) const {
    for (Address at = objects.start; at < objects.end;) {
      // Up to here, a small object is whole, and its slots fit in the batch.
      const Address limit = std::min(at + kSlotSize * kBatch, objects.end) - Header::kMaxSmallSize;
      Slot* const slots = payload_of(Ref::at(at)).as<Slot>();
      Batch listed;
      Index* end = listed.data();
      Indices indices{0, 1, 2, 3, 4, 5, 6, 7};  // Of the next object, if it has so many slots.
      while (at < limit) {
        prefetch(at + 1_KiB);
        const Header header = header_of(Ref::at(at));
        if (!header.is_small_and_plain()) [[unlikely]]
          break;
        std::memcpy(end, &indices, sizeof indices);
        if (header.plain_references() > kFewSlots) [[unlikely]] {
          std::iota(end, end + header.plain_references(), *end);
        }
        end += header.plain_references();
        indices += static_cast<Index>(header.plain_size() / kSlotSize);
        note(at, header.plain_size());
        at += header.plain_size();
      }
      update(slots, end - listed.data(), listed, [&](std::size_t index) { return listed[index]; });

      const Header header = header_of(Ref::at(at));
      const Span others = slot_span<Codec>(Ref::at(at), header);
      update_slots({others.start, std::min(others.end, objects.end)});
      note(at, header.size());
      at += header.size();
    }
  }

 private:
  using Index = std::uint16_t;
  static constexpr std::size_t kFewSlots = 8;
  using Indices [[gnu::vector_size(kFewSlots * sizeof(Index))]] = Index;
  static constexpr Bytes kSlotSize{sizeof(Slot)};
  static constexpr std::size_t kBatch = 2048;
  using Batch = std::array<Index, kBatch>;

  /// Of the `count` that `index_of` names. It may read them from `sifted`.
  void update(Slot* slots, std::size_t count, Batch& sifted, auto index_of) const {
    std::size_t found = 0;
#pragma GCC unroll 4
    for (std::size_t next = 0; next < count; ++next) {
      const Index index = index_of(next);
      sifted[found] = index;
      found += static_cast<std::size_t>(codec_.without_immediate(slots[index]) >= lowest_moving_);
    }
    for (const Index index : std::span{sifted}.first(found)) {
      if (const Slot value = slots[index]; value >= stationary_end_ || moving_apart_.contains(value))
          [[likely]]
        slots[index] = codec_.encode(plan_.forward_moving(codec_.decode_non_null(value)));
    }
  }

  Codec codec_;
  CompactionPlan plan_;
  Slot stationary_end_;
  CondemnedRange<Codec> moving_apart_;
  Slot lowest_moving_;  ///< Null is below it.
};

}  // namespace gclab::detail
