// The marking kernel, confined to the old generation and safe beside the mutators.
#pragma once

#include <memory>

#include <gclab/collectors/cms/pacer.hpp>
#include <gclab/collectors/kernels/reference_processor.hpp>

namespace gclab::cms {

class Tracer : public gclab::Tracer {
 public:
  static std::unique_ptr<Tracer> in_pause(Cycle& cycle, const Pause& pause);
  /// Its drain() ends early when the pacer must yield, and leaves the rest in the grey set.
  static std::unique_ptr<Tracer> concurrent(Cycle& cycle, Workers& workers, const Pacer& pacer);

  // These three queue the unmarked old objects that they find.

  void scan_root(Worker& worker, Ref root) {
    if (old_.contains(root.address())) keep_alive(worker, root);
  }
  /// Every slot counts as strong.
  virtual void scan_holders(Worker& worker, Span objects) = 0;
  /// Takes the stripe's cards that are due, scans the marked objects on them, and returns how many cards.
  /// Beside the mutators it needs the spaces' locks, and no other worker may be marking.
  virtual std::size_t rescan(Worker& worker, Span stripe) = 0;

  /// Drains the grey set too.
  virtual void drain_grey(Worker& worker) = 0;

  /// Until this is called, reference objects go to Cycle::undecided.
  virtual void decide_with(ReferenceProcessor& references) = 0;
  virtual void decide(Worker& worker, Ref reference) = 0;

  /// After each parallel phase: hands in the workers' figures and their undecided references.
  virtual void flush() = 0;

  Ref survivor(Ref object) const final { return live_.is_marked(object) ? object : Ref{}; }
  Ref keep_alive(Worker& worker, Ref object) final {
    worker.push(object.address().bits);
    return object;
  }

 protected:
  explicit Tracer(const Cycle& cycle) : old_{cycle.marked}, live_{cycle.generations.live()} {}

  Span old_;
  const LiveMap& live_;
};

/// The roots of the old generation at one moment of a pause, as tasks.
class RootTasks {
 public:
  RootTasks(Cycle& cycle, const Pause& pause) : holders_{cycle.young_roots.runs()}, roots_{pause.roots()} {
    // First, since each is one task.
    for (const Span lower : {pause.heap().memory.shared_writable(),
                             cycle.unloads ? Span{} : cycle.permanent.space().used_span()}) {
      if (!lower.empty()) holders_.insert(holders_.begin(), lower);
    }
  }

  std::size_t count() const { return holders_.size() + roots_.task_count(); }
  void scan(Tracer& tracer, Worker& worker, std::size_t task) const {
    if (task < holders_.size()) return tracer.scan_holders(worker, holders_[task]);
    roots_.visit(task - holders_.size(), [&](Ref root) { tracer.scan_root(worker, root); });
  }

 private:
  std::vector<Span> holders_;  ///< Runs of objects that the cycle does not mark.
  RootSet roots_;
};

}  // namespace gclab::cms
