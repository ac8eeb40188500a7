// The parts of one Heap, made and ended in order. The rest of this folder defines, on top of them, the calls
// that the public classes make into the heap.
//
// Locks, in order: the pause lock (World), then `tables`. What mutators read without a lock changes only in a
// pause or a handshake.
#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include <gclab/core/debug/heap_checks.hpp>
#include <gclab/core/events/phase_reports.hpp>
#include <gclab/core/mutator/root_registry.hpp>
#include <gclab/core/mutator/soft_reference_policy.hpp>
#include <gclab/core/mutator/weak_tables.hpp>
#include <gclab/core/runtime/allocator.hpp>
#include <gclab/core/runtime/conservative_roots.hpp>
#include <gclab/core/runtime/heap.hpp>
#include <gclab/core/runtime/mutators.hpp>
#include <gclab/core/runtime/pauses.hpp>

namespace gclab::detail {

struct Runtime {
  Runtime(const Registry& registry, const HeapOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  double uptime_seconds() const { return context.clock.seconds(); }

  // In a pause.

  HeapUsage usage() const;
  RootSet no_roots() const;
  /// Any that were deferred pass first.
  void list_roots(RootSet& embedders, RootSet& queued);
  /// All that mutators share, but for those of RootSources, which pass at once.
  void defer_shared_roots();
  /// A few of those. False if none was left. The lock on `tables` will do in place of a pause.
  bool pass_shared_roots();
  /// After a full collection or a concurrent cycle.
  void note_reclaimed(const HeapUsage& usage);

  HeapContext context;
  const RuntimeFlags& flags = context.flags.get<RuntimeFlags>();
  const std::unique_ptr<Collector> collector;
  std::function<double()> policy_clock;  ///< Empty if policies go by the events' clock.
  EventStream events;
  PhaseReports phases{context.clock};

  CourteousMutex tables;
  RootBarrier root_barrier{tables, context.memory.format()};
  RootRegistry root_registry{tables, root_barrier, context.traits().moves == Moves::kConcurrently};
  ConservativeRoots conservative_roots{*this};
  WeakTables weak_tables{tables, root_barrier};
  SoftReferencePolicy soft_references{*flags.soft_ref_ms_per_mb, context.sizes.heap.maximum};

  HeapChecks checks;
  World world;
  Mutators mutators{*this};
  Pauses pauses{*this};
  Allocator allocator{*this};
  /// Runs what Heap::submit() is given. Optional so that it can end before the rest.
  std::optional<ServiceThread<bool>> submitter{std::in_place, "gclab-submit"};
  std::vector<std::unique_ptr<EventSink>> observers;  ///< After `world`, which their threads use.
  std::jthread background;
};

/// What each root holds, with repeats. For `gclab shape`, in an operation at a safepoint.
GCLAB_API std::vector<Ref> copy_roots(Heap& heap);

}  // namespace gclab::detail
