// The memory behind a space whose parts are taken and given back in any order. It is committed from the
// bottom up. A part that is given back stays *idle*, with its pages, until they are released to the system.
// One thread at a time.
#pragma once

#include <gclab/collectors/toolkit/tables/index_set.hpp>
#include <gclab/core/memory/heap_memory.hpp>

namespace gclab {

class Backing {
 public:
  /// Every part is whole grains.
  Backing(HeapMemory& memory, Span range, Bytes grain, HeapMemory::Use use = HeapMemory::Use::kHeap)
      : memory_{memory},
        range_{range},
        grain_{grain},
        use_{use},
        end_{range.start},
        idle_{range.size() / grain} {}

  Span range() const { return range_; }
  Span committed() const { return {range_.start, end_}; }
  Bytes idle() const { return grain_ * idle_count_; }

  /// For a constructor: throws ConfigError.
  void commit_initial(Bytes size) { add(memory_.commit_initial(Span::of(end_, size))); }
  /// `size` is a multiple of 64 KiB. False if the system refuses.
  [[nodiscard]] bool commit_at_least(Bytes size) {
    const Span more{end_, std::clamp(range_.start + size, end_, range_.end)};
    if (!more.empty() && !memory_.commit(more, use_)) return false;
    add(more);
    return true;
  }

  void take(Span part) {
    for (std::size_t index = index_of(part.start); index < index_of(part.end); ++index) {
      idle_count_ -= static_cast<std::size_t>(idle_.contains(index));
      idle_.erase(index);
    }
  }
  void give_back(Span part) {
    for (std::size_t index = index_of(part.start); index < index_of(part.end); ++index) idle_.insert(index);
    idle_count_ += part.size() / grain_;
  }

  /// Releases the highest idle parts, up to that much. Returns how much it fell short.
  Bytes release(Bytes wanted) {
    while (wanted >= grain_ && idle_count_ > 0) {
      const std::size_t end = *idle_.highest() + 1;
      std::size_t first = end;
      for (; first > 0 && idle_.contains(first - 1) && wanted >= grain_; --first) wanted -= grain_;
      const Span run{range_.start + grain_ * first, range_.start + grain_ * end};
      take(run);
      memory_.release(run);
    }
    return wanted;
  }

 private:
  std::size_t index_of(Address at) const { return (at - range_.start) / grain_; }
  /// It counts as idle, since AlwaysPreTouch gives it pages.
  void add(Span committed) {
    end_ = committed.end;
    give_back(committed);
  }

  HeapMemory& memory_;
  Span range_;
  Bytes grain_;
  HeapMemory::Use use_;
  Address end_;
  IndexSet idle_;
  std::size_t idle_count_ = 0;
};

}  // namespace gclab
