// What a concurrent collector's thread can do. It takes part in safepoints as a mutator does: while it runs
// no pause does, so what it shares only with pauses needs no lock.
#pragma once

#include <functional>
#include <span>
#include <stop_token>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/os/safepoint.hpp>
#include <gclab/core/plugin/mutator_part.hpp>
#include <gclab/core/plugin/pause.hpp>

namespace gclab {

using Handshake = FunctionRef<void(MutatorPart& part, const RootSet& roots)>;

class GCLAB_API Background {
 public:
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  const HeapContext& heap() const;
  /// A pause is waiting, and is timed as long as it waits. The thread's helpers may ask too.
  bool pause_wanted() const { return safepoint_.stop_requested(); }
  /// Stopped when the heap is being destroyed.
  const std::stop_token& ending() const { return ending_; }
  double uptime_seconds() const;
  bool keeps_soft_reference(std::uint64_t last_use_ms) const;
  /// Each phase's `cpu_seconds` gains what this gives, which is the helpers' CPU time since its last call.
  /// It is called until the thread ends: on the thread, or in a pause.
  void count_helpers(std::function<double()> take_cpu_seconds);

  /// A few of those that Pause::defer_roots() has left. False if there were none.
  bool take_roots();
  /// For the kernels. Mutators that need the tables wait meanwhile, so `use` must be brief.
  void with_weak_tables(FunctionRef<void(detail::WeakTables&)> use);

  // Other pauses may run in each of the next five, so hold no lock, and check afterwards what they did.

  /// `wait` must not touch the heap.
  void stand_aside(FunctionRef<void()> wait);
  /// For each mutator: flushes its part, gives it Collector::barrier() anew, and calls `visit` with the part
  /// and its own roots. One that runs does so itself at its next safepoint, and this thread for one that is
  /// blocked.
  void handshake(Handshake visit);
  /// Stops the mutators around `work`, if it is `still_wanted` when its turn comes. Critical sections do not
  /// hold it off: see Pause::may_move().
  void pause(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
             FunctionRef<void(Pause&)> work);
  /// The same, once no critical section is open. If it has to wait for some, it keeps new ones out, and the
  /// last to end calls Collector::collect() for Cause::kGcLocker.
  void pause_to_move(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                     FunctionRef<void(Pause&)> work);
  /// Times `work`, and reports its start and its end. It may fill in the last four members of the event.
  /// A collection that is full, or has `interrupted_cycle` or a `trigger`, ends the phase itself, as
  /// abandoned.
  void run_phase(const char* name, FunctionRef<void(ConcurrentPhase&)> work);

 private:
  friend struct detail::Runtime;

  Background(detail::Runtime& runtime, std::stop_token ending);

  detail::Runtime& runtime_;
  detail::SafepointState& safepoint_;
  std::stop_token ending_;
};

/// A collector's part that runs concurrently with the mutators.
class ConcurrentWork {
 public:
  virtual ~ConcurrentWork() = default;

  /// On a thread of the heap's, until Background::ending().
  virtual void run(Background& background) = 0;
  /// On a blocked mutator, after the pause of its explicit full collection: waits for what that has started.
  virtual void await_requested() = 0;
};

}  // namespace gclab
