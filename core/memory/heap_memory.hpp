// A heap's one reservation, committed by parts, and the side tables that shadow it.
//
//   | shared archive | a space apart | the heap proper |
//
// The space apart has a size and a limit of its own, and only full collections free anything in it.
//
// Invariant: a committed page can be touched without a signal. A side table can be read anywhere, and written
// where the heap is committed.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/flags/forced_paths.hpp>
#include <gclab/core/memory/reservation.hpp>
#include <gclab/core/os/page_kind.hpp>

namespace gclab {

class Warnings;
struct HeapSizes;
struct MemoryFlags;

namespace detail {

class SharedArchive;

/// What a heap wants reserved below itself. Both sizes are multiples of 2 MiB.
struct LowerSpaces {
  Bytes apart{};
  Bytes shared{};
  Address shared_origin{};  ///< See Reservation::Request.
};

}  // namespace detail

/// One T for every `kGrain` bytes of the heap, zero at first. A view: the HeapMemory owns the storage.
template <class T, std::size_t kGrain>
class SideTable {
 public:
  SideTable(Address storage, Address heap_start)
      : base_{storage - Bytes{heap_start.bits / kGrain * sizeof(T)}} {}

  T& operator[](Address at) const { return *(base_ + Bytes{at.bits / kGrain * sizeof(T)}).template as<T>(); }
  /// Where the entry of address 0 would be.
  Address base() const { return base_; }

 private:
  Address base_;
};

/// Any thread may commit. The other changes need the heap to itself.
class GCLAB_API HeapMemory {
 public:
  /// The heap proper.
  Span reserved() const { return reserved_; }

  // These are empty, or the same as reserved(), unless the CollectorTraits ask for them.

  Span apart() const { return {apart_start_, reserved_.start}; }
  Span shared() const { return {whole().start, apart_start_}; }
  /// The archive's objects that may refer to the heap. They end on a card, and have side tables.
  Span shared_writable() const { return shared_writable_; }
  /// Where objects can die: all but the archive.
  Span collected() const { return {apart_start_, reserved_.end}; }
  Span whole() const { return {reservation_.heap.span().start, reserved_.end}; }

  const ReferenceFormat& format() const { return reservation_.format; }
  /// The pages that the heap is set up for. Heap::obtained() says what backs it.
  PageKind page_kind() const { return page_kind_; }
  Bytes page_size() const { return page_size_; }

  /// Addresses beyond the heap's size are spare: their pages replace others, so AlwaysPreTouch leaves them.
  enum class Use : bool { kHeap, kSpare };

  /// Makes a part usable; its ends are multiples of 64 KiB. False if the system refuses.
  [[nodiscard]] bool commit(Span part, Use use = Use::kHeap);
  /// How often that has been false, for the heap proper or else for the space apart.
  std::uint64_t refusals(bool apart) const { return refusals_.at(apart ? 1 : 0); }
  /// commit() for a collector's constructor: throws ConfigError, and returns the part.
  Span commit_initial(Span part);
  /// Returns a part, but not a spare one, to the system. Its side-table entries may become zero.
  void uncommit(Span part);
  /// Gives the system the pages of a part whose contents are dead. It stays committed, and any thread may
  /// ask.
  void release(Span part) const;
  /// Swaps the pages of a committed part, whose contents are dead, for new ones. That is how a changed NUMA
  /// policy takes effect.
  void renew(Span part);

  /// It is committed in step with the heap. Throws ConfigError if the system refuses.
  template <class T, std::size_t kGrain>
  SideTable<T, kGrain> add_side_table() {
    return {add_table(Bytes{kGrain}, Bytes{sizeof(T)}), whole().start};
  }

 private:
  friend class Heap;
  friend struct HeapContext;
  friend class Placement;
  friend class detail::SharedArchive;

  struct Table {
    detail::Mapping storage;
    Bytes grain;
    Bytes entry_size;
  };

  /// Reserves the heap and commits none of it. It leaves out an archive that it cannot place. Throws
  /// ConfigError.
  HeapMemory(const HeapSizes& sizes, const MemoryFlags& flags, Warnings& warnings,
             const detail::LowerSpaces& lower, const ForcedPaths& forced);

  /// The side tables' entries for what is committed.
  Bytes side_table_bytes() const;
  /// Before any side table is added.
  void set_shared_writable(Span objects);
  /// Calls `place` on the reservation now, and on each side table before it is touched.
  void place_with(std::function<void(Span)> place);

  bool reserve(const HeapSizes& sizes, const MemoryFlags& flags, const detail::LowerSpaces& lower);
  bool ask_system_for(Span part, Use use);
  bool commit_entries(const Table& table, Span part) const;
  bool back(Span pages, bool touches);
  Bytes commit_grain() const;
  Address add_table(Bytes grain, Bytes entry_size);
  Span entries_of(const Table& table, Span part) const;

  Warnings& warnings_;
  const ForcedPaths& forced_;
  PageKind page_kind_ = PageKind::kBase;
  Bytes page_size_;
  detail::Reservation reservation_;
  Address apart_start_;
  Span reserved_;
  Span shared_writable_;
  bool pre_touch_;
  unsigned touching_threads_;
  Bytes machine_memory_;
  mutable std::mutex committing_;  ///< Each generation expands under a lock of its own.
  Bytes committed_;
  Bytes spare_;  ///< Of that.
  std::array<std::atomic<std::uint64_t>, 2> refusals_{};
  Span ever_committed_;  ///< The hull.
  std::function<void(Span)> place_;
  std::vector<Table> tables_;
};

}  // namespace gclab
