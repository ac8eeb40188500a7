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
    by_groups(part, [this](std::size_t group, std::uint64_t grains) {
      idle_count_ -= std::popcount(idle_.group(group) & grains);
      idle_.set_group(group, idle_.group(group) & ~grains);
    });
  }
  void give_back(Span part) {
    by_groups(part, [this](std::size_t group, std::uint64_t grains) { give_back(group, grains); });
  }

  /// As in IndexSet.
  void give_back(std::size_t group, std::uint64_t grains) {
    idle_.set_group(group, idle_.group(group) | grains);
    idle_count_ += std::popcount(grains);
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
  template <class Visit>
  void by_groups(Span part, Visit visit) const {
    constexpr std::size_t kBits = IndexSet::kBits;
    for (std::size_t index = index_of(part.start), end = index_of(part.end), count = 0; index < end;
         index += count) {
      count = std::min(end - index, kBits - index % kBits);
      visit(index / kBits, ~std::uint64_t{0} >> (kBits - count) << index % kBits);
    }
  }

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
