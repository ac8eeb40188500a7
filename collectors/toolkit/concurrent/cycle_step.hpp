// Where a piece of a cycle runs: beside the mutators, or in a pause that has to finish the cycle. What is
// written against this serves both.
#pragma once

#include <gclab/collectors/toolkit/concurrent/concurrent_tracer.hpp>
#include <gclab/collectors/toolkit/concurrent/work_packets.hpp>
#include <gclab/core/mutator/weak_tables.hpp>

namespace gclab {

class CycleStep {
 public:
  CycleStep(Workers& workers, const Pacer& pacer) : workers_{workers}, pacer_{&pacer} {}
  /// `part` is for the roots.
  CycleStep(Workers& workers, Pause& pause, MutatorPart& part)
      : workers_{workers}, pause_{&pause}, part_{&part} {}

  Workers& workers() const { return workers_; }
  /// Any worker.
  bool must_yield() const { return pacer_ != nullptr && pacer_->must_yield(); }
  /// Calls `piece` until it finds nothing left and returns false. False if it had to yield first.
  bool repeat(FunctionRef<bool()> piece) const {
    while (piece()) {
      if (must_yield()) return false;
    }
    return true;
  }

  /// WorkPackets::step(), with these workers.
  template <class Region>
  bool advance(WorkPackets<Region>& packets, const char* name,
               typename WorkPackets<Region>::Advance advance_one) const {
    return packets.step(
        workers_, name, [this] { return must_yield(); }, advance_one);
  }

  /// Hands all roots to MutatorPart::take_root(), or those that Pause::defer_roots() has left. True when
  /// done.
  bool take_roots() const {
    if (pacer_ != nullptr) return repeat([this] { return pacer_->background().take_roots(); });
    pause_->roots().visit_all([this](Ref& root) { root = part_->take_root(root); });
    part_->flush();
    return true;
  }

  /// Marks from `greys` and from what was put aside. Beside the mutators, it also yields if `greys` grows
  /// long.
  void trace(Marking& marking, Packets<Ref>& greys) const {
    if (pacer_ == nullptr) return ConcurrentTracer::in_pause(marking, workers_, *pause_)->trace(greys);
    const Pacer pacer = pacer_->interrupted_by([&] { return is_long(greys) || pacer_->must_yield(); });
    ConcurrentTracer::concurrent(marking, workers_, pacer)->trace(greys);
  }
  static bool is_long(const Packets<Ref>& greys) { return greys.count() >= 64; }

  /// As Pause::update_weak_tables(), for one region at a time.
  void update_weak_tables(Span region, FunctionRef<Ref(Ref)> survivor) const {
    with_weak_tables([&](detail::WeakTables& tables) { tables.sweep({&region, 1}, survivor); });
  }
  /// For the kernels.
  void with_weak_tables(FunctionRef<void(detail::WeakTables&)> use) const {
    pacer_ != nullptr ? pacer_->background().with_weak_tables(use) : use(pause_->weak_tables());
  }

 private:
  Workers& workers_;
  const Pacer* pacer_ = nullptr;
  Pause* pause_ = nullptr;
  MutatorPart* part_ = nullptr;
};

}  // namespace gclab
