// The holes of the old generation: an indexed list for each small size, and a dictionary, ordered by size,
// for the rest. One thread at a time.
//
// Invariant: a listed block is one recorded filler, so the space can be walked. A block is split at its end.
// What remains keeps its start, so the block-offset entries that lead there stay right, and a split costs the
// same however large the block is.
//
// The lists are arrays outside the heap: a worker takes a batch without touching the blocks. A small block
// holds its own position in its second word, which lets the sweep take it out again.
#pragma once

#include <array>
#include <set>
#include <span>
#include <vector>

#include <gclab/plugin.hpp>

namespace gclab::cms {

class FreeLists {
 public:
  /// A smaller hole stays filler until a sweep joins it to a neighbour.
  static constexpr Bytes kSmallest = kWord * 2;
  static constexpr Bytes kLargestIndexed = kWord * 256;
  template <class T>
  using BySize = std::array<T, kLargestIndexed / kWord + 1>;

  static bool is_indexed(Bytes size) { return size >= kSmallest && size <= kLargestIndexed; }

  /// Unless `follows_demand`, no size is ever in demand.
  FreeLists(const ObjectStarts& starts, bool follows_demand)
      : starts_{starts}, follows_demand_{follows_demand} {}

  /// Makes the memory a free block.
  void add(Span block);
  /// For any filler.
  bool contains(Span block) const;
  void remove(Span block);
  void clear();

  /// Moves up to `count` blocks of an indexed size to `blocks`: its own, or else pieces of blocks that are a
  /// multiple of it and not in demand.
  void take_batch(Bytes size, std::size_t count, std::vector<Address>& blocks);
  /// Makes room in a list for blocks of a batch that were not used, and returns the position of the first.
  std::size_t make_room(Bytes size, std::size_t blocks);
  /// Puts them there, before any block is taken or removed. Many threads may, each in its own room.
  void put_back(Bytes size, std::size_t position, std::span<const Address> blocks);
  /// Up to `preferred` from the smallest block in the dictionary that has `minimum`.
  Span take_large(Bytes minimum, Bytes preferred);
  /// From the smallest indexed block that is at most `largest`, whatever the demand for that.
  Span take_small(Bytes size, Bytes largest = kLargestIndexed);

  /// Objects of an indexed size have asked the lists for room.
  void note_demand(Bytes size, std::size_t objects) { lists_[size / kWord].demand += objects; }
  /// Before a sweep: expects about the demand since the last one to come again.
  void forecast_demand();
  /// How many more blocks of that size there are than the forecast. Any large block is to spare.
  std::ptrdiff_t surplus(Bytes size) const;

  Bytes indexed_bytes() const { return indexed_bytes_; }
  Bytes bytes() const { return indexed_bytes_ + dictionary_bytes_; }
  /// With one more block, of `above_top`.
  FreeBlocks figures(Bytes above_top) const;

 private:
  struct List {
    std::vector<Address> blocks;
    std::size_t demand = 0;
    DecayingAverage forecast{/*weight_percent=*/75};
  };
  using Entry = std::pair<Bytes, Address>;

  void enlist(Span block);
  Span pop(Bytes size);
  /// `block` is no longer listed.
  Span split_off(Span block, Bytes size);

  const ObjectStarts& starts_;
  bool follows_demand_;
  BySize<List> lists_;
  std::set<Entry> dictionary_;
  Bytes indexed_bytes_;
  Bytes dictionary_bytes_;
  __uint128_t dictionary_squares_ = 0;
};

}  // namespace gclab::cms
