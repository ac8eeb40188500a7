// Stops the world, runs the collector there, and reports the pause.
#pragma once

#include <array>
#include <optional>

#include <gclab/core/os/service_thread.hpp>
#include <gclab/core/plugin/collector.hpp>
#include <gclab/core/runtime/gc_locker.hpp>
#include <gclab/core/runtime/standstill.hpp>
#include <gclab/core/runtime/thrash_limit.hpp>

namespace gclab::detail {

/// Memory for an object, or why there is none even after collecting.
struct Served {
  Span memory;
  Shortage shortage = Shortage::kHeap;
};

class Pauses {
 public:
  explicit Pauses(Runtime& runtime);

  GcLocker& gc_locker() { return gc_locker_; }
  /// Those in which the collector ran.
  std::uint64_t count() const { return count_; }
  /// Of all so far. For a running mutator, since it changes only while the world is stopped.
  double seconds() const { return seconds_; }

  // For the holder of the pause lock.

  void set_watcher(PauseWatcher* watcher) { watcher_ = watcher; }
  /// Stops the world around `work`.
  void run(World::Lock& lock, FunctionRef<void(PauseEvent&, const Stopwatch&)> work);
  /// Null if critical sections defer the collection; else what the collector gave for `pending`.
  std::optional<Served> collect(World::Lock& lock, CollectionRequest request, const Allocation& pending = {});
  /// For the background thread. False if it `moves` objects, and critical sections defer that.
  bool run_for_collector(World::Lock& lock, CollectionRequest request, bool moves,
                         FunctionRef<void(Pause&)> work);
  /// Under UseVMThread. Otherwise on this one.
  void run_on_vm_thread(FunctionRef<void()> work);

 private:
  void run_collector(Pause pause, FunctionRef<void(Pause&)> work);
  void limit_thrashing(const PauseEvent& event, ThrashLimit& concerned, const Allocation& pending,
                       Served& served);

  Runtime& runtime_;
  GcLocker gc_locker_;
  std::array<ThrashLimit, 2> thrash_limits_;
  std::uint64_t count_ = 0;
  double seconds_ = 0;
  bool defers_roots_ = false;  ///< The pause under way does.
  PauseWatcher* watcher_ = nullptr;
  ServiceThread<void> vm_thread_{"gclab-vm"};
};

}  // namespace gclab::detail
