// Marks objects that lie scattered and are often reached twice, a batch at a time.
//
// There it is unpredictable whether an object is marked already, how many slots it has, and which are null.
// So each step is a loop over the batch with no branch on that, and the processor overlaps its misses.
#pragma once

#include <array>
#include <cstring>
#include <span>

#include <gclab/collectors/toolkit/tables/live_map.hpp>
#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/core/base/cache_lines.hpp>

namespace gclab::detail {

class MarkBatch {
 public:
  static constexpr std::size_t kMostSlots = 4;
  static constexpr int kFewestObjects = 16;

  /// Pops objects, and keeps those that are unmarked. Returns the new top.
  Task* take(const LiveMap& live, const Task* base, Task* top) {
    const Task* const floor = top - std::min<std::size_t>(kMostObjects, top - base);
    const Task* const first_top = top;
    unsigned count = 0;
    while (top != floor && !ArraySlice::is_slice(top[-1])) {
      const Ref object = Ref::at({*--top});
      objects_[count] = object.address().bits;
      count += static_cast<unsigned>(!live.is_marked(object));
    }
    object_count_ = count;
    dropped_many_ = count < (first_top - top) * 7 / 8;
    return top;
  }

  bool dropped_many() const { return dropped_many_; }

  /// Calls `visit(Ref)` for each, once it has been prefetched.
  template <class Visit>
  void for_each_object(const LiveMap& live, Visit visit) {
    for (unsigned index = 0; index < std::min(kAhead, object_count_); ++index) fetch(live, index);
    for (unsigned index = 0; index < object_count_; ++index) {
      fetch(live, std::min(index + kAhead, object_count_ - 1));
      visit(Ref::at({objects_[index]}));
    }
  }

  /// At most kMostSlots for each object.
  template <class Slot>
  void add_slots(Slot* first, std::size_t count) {
    using Addresses [[gnu::vector_size(kMostSlots * sizeof(Task))]] = Task;
    const Addresses slots = Addresses{0, 1, 2, 3} * sizeof(Slot) + Address::of(first).bits;
    std::memcpy(&slots_[slot_count_], &slots, sizeof slots);
    slot_count_ += static_cast<unsigned>(count);
  }
  std::span<const Task> slots() const { return {slots_.data(), slot_count_}; }

 private:
  static constexpr std::size_t kMostObjects = 256;
  static constexpr unsigned kAhead = 16;

  void fetch(const LiveMap& live, unsigned index) const {
    const Ref object = Ref::at({objects_[index]});
    prefetch(object.address());
    prefetch(object.address() + 16_B);
    live.prefetch(object);
  }

  bool dropped_many_ = false;
  unsigned object_count_ = 0;
  unsigned slot_count_ = 0;
  // Plain words, which cost nothing to construct.
  std::array<Task, kMostObjects> objects_;
  std::array<Task, kMostObjects * kMostSlots> slots_;
};

}  // namespace gclab::detail
