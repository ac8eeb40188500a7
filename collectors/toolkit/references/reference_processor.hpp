// Soft, weak and phantom references, ephemerons and finalization, written once for every tracing kernel.
//
// While it traces, a kernel hands over the reference objects that it finds and skips their slots. Then:
//
//   1. Ephemerons whose keys are live keep their values alive, to a fixed point.
//   2. Soft and weak references to the dead are cleared.
//   3. Dead objects that await finalization are revived and queued; 1 and 2 run again on what they reach.
//   4. Ephemerons and phantom references to what is still dead are cleared.
//
// An ephemeron with a dead key waits in an index by key, and the key's header is marked as watched, so that
// the kernel reports it when it comes to life. A chain of ephemerons therefore takes linear time.
#pragma once

#include <unordered_map>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/object/codec.hpp>
#include <gclab/core/plugin/pause.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab {

/// What reference processing needs of a trace, whether a kernel's or a collector's own.
class Tracer {
 public:
  virtual ~Tracer() = default;

  /// Where a condemned object now is, or null if it has not been reached. Only while nobody traces.
  virtual Ref survivor(Ref object) const = 0;
  /// Reaches a condemned object, queues its children, and returns where it now is.
  virtual Ref keep_alive(Worker& worker, Ref object) = 0;
  /// Traces from what the worker has queued, until its queue is empty.
  virtual void drain(Worker& worker) = 0;
  /// Hears of each slot of a discovered reference object that keeps its target, with what it now holds.
  virtual void note_slot(Worker& /*worker*/, Address /*slot*/, Ref /*target*/) {}
};

class GCLAB_API ReferenceProcessor {
 public:
  ReferenceProcessor(Pause& pause, Workers& workers, Staff staff, Span condemned)
      : ReferenceProcessor{pause, workers, staff, std::vector{condemned}} {}
  /// For several ranges, ascending. The tracer is asked about what lies between them too.
  ReferenceProcessor(Pause& pause, Workers& workers, Staff staff, std::vector<Span> condemned);

  /// True if the kernel must leave the slots of `reference` alone; false if they count as strong.
  /// `reference` is at its final address.
  bool discover(Worker& worker, Ref reference);
  /// Call it for each object whose header is_watched(), once, when it is reached.
  /// `key` is where it was when the trace began.
  void note_reached(Worker& worker, Ref key) { lists_[worker.index()].reached_keys.push_back(key); }

  /// After the strong trace has ended.
  void process(Tracer& tracer);

 private:
  struct alignas(64) Lists {
    std::vector<Ref> soft_and_weak;
    std::vector<Ref> phantoms;
    std::vector<Ref> ephemerons;
    std::vector<Ref> reached_keys;
    std::vector<Ref> cleared;  ///< Those that name a queue.
  };

  std::vector<Ref> gather(std::vector<Ref> Lists::*list);
  Staff staff_for(std::size_t items) const;

  void trace_from(Tracer& tracer, std::size_t items, FunctionRef<void(Worker&, std::size_t item)> start);
  void keep_value(Tracer& tracer, Worker& worker, Ref ephemeron);
  void trace_ephemerons(Tracer& tracer);
  void revive_finalizable(Tracer& tracer);
  void stop_watching(const Tracer& tracer);
  void clear_dead(Tracer& tracer, const std::vector<Ref>& references);

  Pause& pause_;
  Workers& workers_;
  Staff staff_;
  std::vector<Span> parts_;
  Span condemned_;  ///< It encloses those.
  ReferenceFormat format_;
  std::vector<Lists> lists_;
  std::vector<Ref> ephemerons_;
  std::unordered_multimap<std::uintptr_t, Ref> ephemerons_by_dead_key_;
};

}  // namespace gclab
