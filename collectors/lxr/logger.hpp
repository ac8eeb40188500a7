// One mutator's part: besides its stores, it notes its weak loads and what it registers for finalization.
#pragma once

#include "background_thread.hpp"

namespace gclab::lxr {

class Logger final : public Nursery::Logger {
 public:
  Logger(Parts& parts, Counter& overflowed, const Cycle& cycle, BackgroundThread& background)
      : Nursery::Logger{parts.nursery, overflowed}, parts_{parts}, cycle_{cycle}, background_{background} {}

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
    Nursery::Logger::flush();
    greys_.flush();
    finalizable_.flush();
  }

 private:
  Parts& parts_;
  const Cycle& cycle_;
  BackgroundThread& background_;
  Packets<Ref>::Writer greys_{parts_.greys};
  Packets<Ref>::Writer finalizable_{parts_.finalizable};
  std::size_t weak_loads_ = 0;
};

}  // namespace gclab::lxr
