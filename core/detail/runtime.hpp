// Everything that hangs from one Heap, and the slow paths that tie the parts together.
// runtime.cpp has its life cycle, allocation.cpp the retry loop, pauses.cpp what stops the world, and
// verification.cpp the checks around a collection.
//
// Locks, in order: the pause lock (World), then `tables_`. What mutators read without a lock changes only
// in a pause.
#pragma once

#include <memory>
#include <optional>

#include <gclab/core/collector.hpp>
#include <gclab/core/detail/event_stream.hpp>
#include <gclab/core/detail/gc_locker.hpp>
#include <gclab/core/detail/histogram.hpp>
#include <gclab/core/detail/phase_reports.hpp>
#include <gclab/core/detail/poisoner.hpp>
#include <gclab/core/detail/root_registry.hpp>
#include <gclab/core/detail/runtime_flags.hpp>
#include <gclab/core/detail/service_thread.hpp>
#include <gclab/core/detail/soft_reference_policy.hpp>
#include <gclab/core/detail/thrash_limit.hpp>
#include <gclab/core/detail/tlab_policy.hpp>
#include <gclab/core/detail/weak_tables.hpp>
#include <gclab/core/detail/world.hpp>
#include <gclab/core/flags/log_flags.hpp>
#include <gclab/core/heap.hpp>

namespace gclab::detail {

class Runtime {
 public:
  Runtime(const Registry& registry, const HeapOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  const HeapContext& context() const { return context_; }
  const Barrier& barrier() const { return barrier_; }
  ObjectAccess object_access() const { return {context_.memory.format(), barrier_}; }
  double uptime_seconds() const { return seconds_between(born_, Clock::now()); }
  std::uint64_t collections() const { return collections_; }
  EventStream& events() { return events_; }
  RootRegistry& root_registry() { return root_registry_; }
  WeakTables& weak_tables() { return weak_tables_; }
  SoftReferencePolicy& soft_references() { return soft_references_; }

  void name_tag(Tag tag, std::string name);

  void attach(MutatorState& mutator);
  void detach(MutatorState& mutator);

  /// Memory for an object, or why there is none even after collecting.
  struct Served {
    Span memory;
    Shortage shortage = Shortage::kHeap;
  };
  /// It is zeroed.
  Served allocate(MutatorState& mutator, Allocation request);

  void collect_explicitly(MutatorState& mutator, Collection collection);
  void await_open_gate(MutatorState& mutator);
  void run_deferred_collection(MutatorState& mutator);
  /// `requester` is null for a thread that is no mutator.
  bool execute(MutatorState* requester, VmOperation& operation);
  std::future<bool> submit(std::unique_ptr<VmOperation> operation);

  /// In an operation at a safepoint: what each root holds, with repeats.
  std::vector<Ref> copy_roots();

  // For the background thread.
  SafepointState& background_safepoint() { return world_.background(); }
  PhaseReports& phases() { return phases_; }
  /// While it is blocked.
  void report_phases();
  void pause_for_background(CollectionKind kind, Cause cause, FunctionRef<bool()> still_wanted,
                            FunctionRef<void(Pause&)> work);

  // In a collection.
  bool in_critical_section() const { return gc_locker_.is_held(); }
  /// After a full collection or a concurrent cycle.
  void note_reclaimed(const HeapUsage& usage);
  RootSet roots();
  std::size_t mutator_count() const { return world_.mutators().size(); }
  Clock::time_point born() const { return born_; }
  /// Null unless the embedder gave one.
  std::optional<double> read_policy_clock() const {
    return policy_clock_ ? std::optional{policy_clock_()} : std::nullopt;
  }
  HeapUsage usage() const;
  /// Null unless the collection is a full one and the flag is on.
  std::optional<Histogram> histogram(const CollectionEvent& collection, Flag<bool> LogFlags::*wanted) const;
  /// Returns the graph's hash if it verified.
  std::optional<std::uint64_t> verify_before(const CollectionEvent& collection);
  void verify_after(const CollectionEvent& collection, std::optional<std::uint64_t> hash_before);
  /// Under ZapUnusedHeapArea. The second takes what the first gave before the collection.
  std::vector<Span> runs_to_zap() const;
  void zap_freed(const std::vector<Span>& runs);
  void verify_marks(const CollectionEvent& collection, FunctionRef<bool(Ref)> is_marked);

 private:
  void start_background(ConcurrentWork& work);
  static void retire_buffers(MutatorState& mutator);
  void collect_if_forced(MutatorState& mutator);
  bool refill_tlab(MutatorState& mutator, Bytes size);
  Served allocate_or_collect(MutatorState& mutator, Allocation request);

  /// Null if critical sections defer the collection; else what the collector gave for `pending`.
  std::optional<Served> collect(World::Lock& lock, CollectionRequest request, const Allocation& pending);
  void limit_thrashing(const PauseEvent& event, Cause cause, const Allocation& pending, Served& served);
  /// With the world stopped.
  void run_collector(Pause pause, FunctionRef<void(Pause&)> work);
  /// Stops the world around `work`, and reports the pause.
  void pause(World::Lock& lock, FunctionRef<void(PauseEvent&, const Stopwatch&)> work);
  void run_on_vm_thread(FunctionRef<void()> work);
  RootSet embedder_roots() const;
  /// Each is objects and filler, end to end.
  std::vector<Span> object_runs() const;
  std::uint64_t verify(std::string_view when, const CollectionEvent& collection,
                       std::optional<FunctionRef<bool(Ref)>> is_marked = {});
  [[noreturn]] void fail_verification(std::string_view when, const CollectionEvent& collection,
                                      std::string_view why);

  HeapContext context_;
  const RuntimeFlags& flags_;
  const bool counts_allocations_ =
      context_.forced.is_on(ForcedPath::kScavenge) || context_.forced.is_on(ForcedPath::kFullCollection);
  Poisoner poisoner_;
  std::unique_ptr<Collector> collector_;
  Barrier barrier_;
  Clock::time_point born_ = Clock::now();
  std::function<double()> policy_clock_;
  std::vector<std::unique_ptr<EventSink>> logs_;
  EventStream events_;
  PhaseReports phases_{born_};

  World world_;
  GcLocker gc_locker_{world_};
  TlabPolicy tlab_policy_;
  std::array<ThrashLimit, 2> thrash_limits_{
      ThrashLimit{*flags_.thrash_limit, context_.sizes.heap.maximum, /*permanent=*/false},
      ThrashLimit{*flags_.thrash_limit, context_.memory.permanent().size(), /*permanent=*/true}};
  std::uint64_t collections_ = 0;  ///< Pauses in which the collector ran.

  std::mutex tables_;
  RootRegistry root_registry_{tables_};
  WeakTables weak_tables_{tables_};
  TagNames tag_names_;  ///< Under `tables_`.
  SoftReferencePolicy soft_references_;

  ServiceThread<void> vm_thread_{"gclab-vm"};
  /// Asks for submitted operations as a mutator would. Optional so that it can end before the rest.
  std::optional<ServiceThread<bool>> submitter_{std::in_place, "gclab-submit"};
  std::unique_ptr<EventSink> counters_;  ///< After `world_`, which its thread uses.
  std::jthread background_;
};

/// Runtime::copy_roots() for `gclab shape`, which is outside the library and so cannot call a member.
GCLAB_API std::vector<Ref> copy_roots(Heap& heap);

}  // namespace gclab::detail
