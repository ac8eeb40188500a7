// Frees the lines and the large objects that have no counts, while the mutators allocate.
#pragma once

#include "parts.hpp"

namespace gclab::lxr {

class Sweeper {
 public:
  explicit Sweeper(Parts& parts) : parts_{parts} {}

  /// For the worker that took the object's last count.
  void note_death(Ref object, Bytes size, bool alone) {
    if (parts_.heap.is_large(object)) return dead_large_.add({object});
    std::uint16_t& died = died_[object.address()];
    const auto more = static_cast<std::uint16_t>(size.count);
    // Relaxed: the sweep is a later phase.
    alone ? died += more : std::atomic_ref{died}.fetch_add(more, std::memory_order_relaxed);
  }
  /// The next sweep covers the whole heap: it also takes the counts from all that is unmarked, and clears the
  /// marks.
  void follow_trace() { follows_trace_ = true; }
  bool follows_trace() const { return follows_trace_; }

  /// After the last decrement. True once the sweep is complete.
  bool step(Workers& workers, FunctionRef<bool()> must_yield);
  /// In a pause. Only what is marked has stayed in them.
  void sweep_evacuated(std::span<const Address> blocks);

 private:
  void list();
  void sweep(std::span<const Address> some, bool by_marks);
  std::optional<MarkRegionSpace::Survey> survey(Address block, bool by_marks);
  void sweep_large(Ref object);
  LineMask live_lines(Address block, LineMask old) const;
  Bytes drop_unmarked(Address block);

  Parts& parts_;
  const Counts& counts_ = parts_.counts;
  const LiveMap& marks_ = parts_.heap.marks();
  /// The bytes that have died in each block since its last sweep.
  SideTable<std::uint16_t, kBlockSize.count> died_ =
      parts_.context.memory.add_side_table<std::uint16_t, kBlockSize.count>();
  Packets<Ref> dead_large_;
  bool follows_trace_ = false;
  std::vector<Address> listed_;  ///< Blocks and large objects, of the sweep under way.
  std::atomic<std::size_t> claimed_{0};
  Counter& freed_ = parts_.context.metrics.counter("freed_by_traces", "objects");
};

}  // namespace gclab::lxr
