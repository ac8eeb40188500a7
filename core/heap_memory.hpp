// A heap's one reservation, committed by parts, and the side tables that shadow it.
#pragma once

#include <vector>

#include <gclab/core/codec.hpp>
#include <gclab/core/detail/mapping.hpp>

namespace gclab {

class FlagSet;
struct HeapSizes;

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

class HeapMemory {
 public:
  /// Reserves the maximum heap and commits none of it. Throws ConfigError.
  HeapMemory(const HeapSizes& sizes, const FlagSet& flags);

  Span reserved() const { return reserved_; }
  const ReferenceFormat& format() const { return format_; }
  /// The page size that the kernel has been asked for and says it offers.
  Bytes page_size() const { return page_size_; }

  /// Makes whole pages usable. False if the system refuses.
  [[nodiscard]] bool commit(Span part);
  /// The same for a collector's constructor: throws ConfigError, and returns the part.
  Span commit_initial(Span part);
  /// Returns whole pages to the system. Their side-table entries may become zero.
  void uncommit(Span part);

  /// Add tables before committing: AlwaysPreTouch touches them in step with the heap.
  template <class T, std::size_t kGrain>
  SideTable<T, kGrain> add_side_table() {
    return {add_table(Bytes{kGrain}, Bytes{sizeof(T)}), reserved_.start};
  }

 private:
  struct Table {
    detail::Mapping storage;
    Bytes grain;
    Bytes entry_size;
  };

  Address add_table(Bytes grain, Bytes entry_size);
  Span entries_of(const Table& table, Span part) const;

  std::optional<detail::Mapping> mapping_;
  Span reserved_;
  ReferenceFormat format_;
  Bytes page_size_;
  bool pre_touch_;
  std::vector<Table> tables_;
};

}  // namespace gclab
