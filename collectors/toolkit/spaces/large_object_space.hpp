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

  Ref object_at(Address inside) const { return Ref::at(std::prev(objects_.upper_bound(inside))->first); }
  Span pages_of(Ref object) const { return {object.address(), objects_.at(object.address())}; }

  void free(Ref object) {
    Span hole = pages_of(object);
    objects_.erase(hole.start);
    backing_.give_back(hole);
    used_ -= hole.size();
    auto next = holes_.lower_bound(hole.start);
    if (next != holes_.begin() && std::prev(next)->second == hole.start) {
      hole.start = std::prev(next)->first;
      remove_hole({hole.start, object.address()});
    }
    if (next != holes_.end() && next->first == hole.end) {
      hole.end = next->second;
      remove_hole({next->first, hole.end});
    }
    add_hole(hole);
  }

  std::vector<Ref> objects() const {
    std::vector<Ref> all;
    all.reserve(objects_.size());
    for (const auto& [start, end] : objects_) all.push_back(Ref::at(start));
    return all;
  }

 private:
  static constexpr Bytes kCommitStep = 256_KiB;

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
