// Stops the world for whoever measures it, so that running totals are exact and no pause is half counted.
// It is no pause: the collector does not run, no TLAB is retired, and no sink hears of it.
#pragma once

#include <gclab/core/mutator/mutator.hpp>
#include <gclab/core/runtime/world.hpp>

namespace gclab::detail {

/// Hears when a pause's collector starts and ends. The world is stopped, so its time adds to the pause.
class PauseWatcher {
 public:
  virtual ~PauseWatcher() = default;
  virtual void begin_pause() = 0;
  virtual void end_pause() = 0;
};

class [[nodiscard]] GCLAB_API Standstill {
 public:
  /// On that mutator's thread, for which it is a safepoint.
  explicit Standstill(Mutator& mutator);
  Standstill(const Standstill&) = delete;
  Standstill& operator=(const Standstill&) = delete;
  ~Standstill();

  // Both since the heap was made.

  /// The sizes of all objects, also of mutators that are gone.
  Bytes allocated() const;
  /// Of the concurrent phases, with that of the one under way so far.
  double concurrent_cpu_seconds() const;

  /// A heap has one at most. Null takes it away.
  void set_watcher(PauseWatcher* watcher) const;

 private:
  Runtime& runtime_;
  World::Lock lock_;
};

}  // namespace gclab::detail
