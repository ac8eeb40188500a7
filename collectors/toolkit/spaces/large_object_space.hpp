// Objects that never move, each on whole pages of its own, placed by best fit. One thread at a time.
#pragma once

#include <map>
#include <set>

#include <gclab/collectors/toolkit/spaces/backing.hpp>

namespace gclab {

class LargeObjectSpace {
 public:
  static constexpr Bytes kPage = 4_KiB;

  LargeObjectSpace(HeapMemory& memory, Span range) : backing_{memory, range, kPage, HeapMemory::Use::kSpare} {
    add_hole(range);
  }

  Backing& backing() { return backing_; }
  const Backing& backing() const { return backing_; }
  /// In whole pages.
  Bytes used() const { return used_; }

  /// Null if no hole is large enough, or the system refuses.
  Address allocate(Bytes object) {
    const Bytes size = align_up(object, kPage);
    const auto best = holes_by_size_.lower_bound({size, Address{}});
    if (best == holes_by_size_.end()) return {};
    const Span hole = Span::of(best->second, best->first);
    const Span pages = Span::of(hole.start, size);
    if (!backing_.commit_at_least(align_up(pages.end - backing_.range().start, kCommitStep))) return {};
    remove_hole(hole);
    add_hole({pages.end, hole.end});
    backing_.take(pages);
    used_ += size;
    objects_.emplace(pages.start, pages.end);
    return pages.start;
  }

  /// The last that starts at or below the address, or null.
  Ref object_at(Address inside) const {
    const auto next = objects_.upper_bound(inside);
    return next != objects_.begin() ? Ref::at(std::prev(next)->first) : Ref{};
  }
  Span pages_of(Ref object) const { return {object.address(), objects_.at(object.address())}; }

  void free(Ref object) {
    give_back(pages_of(object));
    objects_.erase(object.address());
  }
  /// Frees each object for whose pages `is_dead(Span)`, and neighbours at once.
  template <class IsDead>
  void free_all(IsDead is_dead) {
    Span run;
    std::erase_if(objects_, [&](const auto& object) {
      const Span pages{object.first, object.second};
      if (!is_dead(pages)) return false;
      if (run.end != pages.start) give_back(std::exchange(run, pages));
      run.end = pages.end;
      return true;
    });
    give_back(run);
  }

  std::vector<Ref> objects() const {
    std::vector<Ref> all;
    all.reserve(objects_.size());
    for (const auto& [start, end] : objects_) all.push_back(Ref::at(start));
    return all;
  }

 private:
  static constexpr Bytes kCommitStep = 256_KiB;

  void give_back(Span pages) {
    if (pages.empty()) return;
    backing_.give_back(pages);
    used_ -= pages.size();
    Span hole = pages;
    const auto next = holes_.lower_bound(pages.start);
    if (next != holes_.begin() && std::prev(next)->second == pages.start) {
      hole.start = std::prev(next)->first;
      remove_hole({hole.start, pages.start});
    }
    if (next != holes_.end() && next->first == pages.end) {
      hole.end = next->second;
      remove_hole({pages.end, hole.end});
    }
    add_hole(hole);
  }
  void add_hole(Span hole) {
    if (hole.empty()) return;
    holes_.emplace(hole.start, hole.end);
    holes_by_size_.emplace(hole.size(), hole.start);
  }
  void remove_hole(Span hole) {
    holes_.erase(hole.start);
    holes_by_size_.erase({hole.size(), hole.start});
  }

  Backing backing_;
  Bytes used_;
  std::map<Address, Address> objects_;  ///< The end of each one's pages, by its start.
  std::map<Address, Address> holes_;    ///< The same. No two are adjacent.
  std::set<std::pair<Bytes, Address>> holes_by_size_;
};

}  // namespace gclab
