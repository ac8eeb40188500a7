// The slots that lead into the blocks that a trace has condemned, each from another block.
//
// Invariant: a slot's bit is set only while the slot is listed and its memory has not been freed since. So
// what is reused for other data is never taken for slots.
#pragma once

#include <deque>

#include <gclab/plugin.hpp>

namespace gclab::lxr {

class RememberedSlots {
 public:
  explicit RememberedSlots(HeapContext& context) : bits_{context.memory} {
    const unsigned workers = std::max({context.sizes.parallel_gc_threads, context.sizes.conc_gc_threads, 1U});
    while (writers_.size() < workers) writers_.emplace_back(slots_);
  }

  /// For the workers of a pause, or else for the concurrent ones.
  void add(const Worker& worker, Address slot, Ref target) {
    if (align_down(slot, kBlockSize) != align_down(target.address(), kBlockSize) && bits_.replace(slot, 0, 1))
      writers_[worker.index()].add(slot);
  }

  // While nobody adds.

  bool has_any() const {
    return slots_.count() != 0 ||
           std::ranges::any_of(writers_, [](const Writer& one) { return !one.empty(); });
  }
  void forget(Span freed) const { bits_.fill(freed, 0); }

  /// Each of these must then be claimed.
  std::vector<Packets<Address>::Packet> take_all() {
    for (Writer& writer : writers_) writer.flush();
    return slots_.take_all();
  }
  /// True once, if it is still a slot.
  bool claim(Address slot) const { return bits_.replace(slot, 1, 0); }

 private:
  struct alignas(64) Writer : Packets<Address>::Writer {
    using Packets<Address>::Writer::Writer;
  };

  SideBits<1, 4> bits_;
  Packets<Address> slots_;
  std::deque<Writer> writers_;
};

}  // namespace gclab::lxr
