// One mutator's part: the slow paths, which only take notes for the next pause and for the trace.
#pragma once

#include "background_thread.hpp"

namespace gclab::lxr {

class Logger final : public LineMutator {
 public:
  Logger(Parts& parts, Counter& overflowed, const Cycle& cycle, BackgroundThread& background)
      : LineMutator{parts.heap, overflowed}, parts_{parts}, cycle_{cycle}, background_{background} {}

  /// The log lies outside the heap, so a long one brings the next pause forward.
  Span allocate(Collector& collector, const Allocation& request) override {
    const bool must_pause = parts_.nursery.log().size() > longest_log_ && !request.collection_deferred;
    return must_pause ? Span{} : LineMutator::allocate(collector, request);
  }

  void before_store(Ref /*object*/, Address slot, Ref old_value, Ref /*new_value*/) override {
    log_.note(slot, old_value);
  }

  /// The snapshot may have held it only weakly. Once it is marked, loading it again logs nothing.
  Ref after_weak_load(Ref /*reference*/, Ref value) override {
    if (cycle_.is_under_way() && parts_.heap.lines().is_old(value) && !parts_.heap.marks().is_marked(value)) {
      greys_.add(value);
      if (++weak_loads_ % Packets<Ref>::kPacketSize == 0) background_.wake();
    }
    return value;
  }

  void note_finalizable(Ref object) override { finalizable_.add(object); }

  void flush() override {
    LineMutator::flush();
    log_.flush();
    greys_.flush();
    finalizable_.flush();
  }

 private:
  Parts& parts_;
  const Cycle& cycle_;
  BackgroundThread& background_;
  const Bytes longest_log_ = parts_.context.sizes.heap.maximum / 4;
  SlotLog::Writer log_{parts_.nursery.log()};
  Packets<Ref>::Writer greys_{parts_.greys};
  Packets<Ref>::Writer finalizable_{parts_.finalizable};
  std::size_t weak_loads_ = 0;
};

}  // namespace gclab::lxr
