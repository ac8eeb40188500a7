// The slots that lead into the blocks that a trace has condemned, from outside them.
//
// Invariant: a slot's bit is set only while the slot is listed and its line has not been freed since. So a
// line that is reused for other data is never taken for slots.
#pragma once

#include <deque>

#include <gclab/plugin.hpp>

namespace gclab::lxr {

class RememberedSlots {
 public:
  RememberedSlots(HeapContext& context, const LineTable& lines) : lines_{lines}, bits_{context.memory} {
    const unsigned workers = std::max({context.sizes.parallel_gc_threads, context.sizes.conc_gc_threads, 1U});
    while (writers_.size() < workers) writers_.emplace_back(slots_);
  }

  /// For the workers of a pause, or else for the concurrent ones.
  void add(const Worker& worker, Address slot) {
    if (lines_.at(slot) != Line::kCondemned && bits_.replace(slot, 0, 1)) writers_[worker.index()].add(slot);
  }

  // While nobody adds.

  bool has_any() const {
    return slots_.count() != 0 ||
           std::ranges::any_of(writers_, [](const Writer& one) { return !one.empty(); });
  }
  void forget(Address line) const { bits_.fill(Span::of(line, kLineSize), 0); }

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

  LineTable lines_;
  SideBits<1, 4> bits_;
  Packets<Address> slots_;
  std::deque<Writer> writers_;
};

}  // namespace gclab::lxr
