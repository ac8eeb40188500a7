// The one stream in which a heap reports what it did. Collectors fill in these structs and never print;
// the log, the JSON and an embedder's statistics are all sinks. Times are seconds since the heap was made.
// A `const char*` in an event is a literal, since sinks keep it beyond the heap.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/units.hpp>
#include <gclab/core/events/names.hpp>

namespace gclab {

/// One NUMA node's part of a space.
struct ChunkUsage {
  unsigned node;
  Span range;
  Address top;
};

struct BlockFigures {
  Bytes total;
  Bytes largest;
  std::size_t count = 0;
};

/// The free room of a space that has free lists.
struct FreeBlocks {
  BlockFigures indexed{};
  BlockFigures dictionary{};  ///< What lies above the top counts as one of these.
  /// One less the sum of the squared sizes over the square of their sum: 0 for one block, near 1 for many.
  double fragmentation = 0;

  Bytes total() const { return indexed.total + dictionary.total; }
};

struct GCLAB_API SpaceUsage {
  SpaceRole role;
  Span range;  ///< Committed.
  Address top;
  Span generation;                   ///< All that is reserved for the generation it belongs to.
  std::vector<ChunkUsage> chunks{};  ///< If it has any, only what is below their tops is used.
  std::optional<FreeBlocks> free_blocks{};

  Bytes used() const;
};

struct RegionUsage {
  Bytes size;
  Span reserved;
  // The regions in use.
  std::size_t eden = 0;
  std::size_t survivor = 0;
  std::size_t old = 0;
  std::size_t humongous = 0;
  std::size_t survivor_limit = 0;
  Bytes remembered_sets;  ///< With the card table.
};

/// The spaces of a heap, the one that mutators allocate in first.
struct GCLAB_API HeapUsage {
  std::vector<SpaceUsage> spaces;
  /// If given, the spaces are scattered, and their ranges and tops tell only sizes.
  std::optional<RegionUsage> regions{};
  bool is_scattered = false;  ///< The same, for a heap that has no regions and cannot be walked.

  /// Of all spaces in that role.
  Bytes used(SpaceRole role) const;
  Bytes capacity(SpaceRole role) const;
  /// Of all spaces that count so.
  Bytes used(CountsAs total) const;
  Bytes capacity(CountsAs total) const;
  Bytes young_used() const { return used(CountsAs::kYoung); }
  Bytes young_capacity() const { return capacity(CountsAs::kYoung); }
  Bytes old_used() const { return used(CountsAs::kOld); }
  Bytes old_capacity() const { return capacity(CountsAs::kOld); }
  /// Of the old generation, if it has free lists.
  std::optional<FreeBlocks> free_blocks() const;
};

enum class WorkerState : std::uint8_t { kWork, kSteal, kTermination };

/// A stretch of one worker's time. Between them it is idle.
struct WorkerInterval {
  const char* phase;
  WorkerState state;
  double start_seconds;
  double end_seconds;
};

/// Where the objects that one worker copied lay, as far as the kernel said. Counted under NUMAStats.
struct CopyLocality {
  std::uint64_t located = 0;
  std::uint64_t from_remote = 0;  ///< Read from another node than the worker's.
  std::uint64_t to_remote = 0;
};

/// One worker's part in one collection. The four times add up to the collection's.
struct WorkerFigures {
  std::optional<unsigned> cpu;  ///< Where it last ran, in the system's numbers; none if it never woke.
  std::optional<unsigned> node;
  std::uint64_t objects = 0;  ///< Copied, marked or pinned.
  Bytes bytes;
  Bytes traffic;  ///< The least that it read from memory and wrote to it.
  std::uint64_t steals = 0;
  std::uint64_t remote_steals = 0;   ///< Among those, from a worker on another node.
  std::uint64_t steal_attempts = 0;  ///< Tries at one victim's queue.
  std::uint64_t overflow_pushes = 0;
  double work_seconds = 0;
  double steal_seconds = 0;
  double termination_seconds = 0;
  double idle_seconds = 0;
  CopyLocality locality;
  std::vector<WorkerInterval> timeline;  ///< Under HeapOptions::record_timelines.
};

/// What simulated workers lost on the cache lines or locks of one name, all together.
struct Contention {
  const char* name;
  std::uint64_t writes = 0;  ///< Those that met another worker's.
  double seconds = 0;
};

/// The phases of one name that simulated workers ran.
struct PhaseFigures {
  const char* name;
  bool is_parallel = false;
  double seconds = 0;
  double work_seconds = 0;  ///< Of all workers together.
};

// These add to the entry of the same kind, or make one.
GCLAB_API void add_to(std::vector<Contention>& totals, const Contention& more);
GCLAB_API void add_to(std::vector<PhaseFigures>& totals, const PhaseFigures& more);

/// What an age table decided.
struct Tenuring {
  Bytes desired_survivor_size;
  unsigned max_threshold = 0;
  std::vector<Bytes> bytes_by_age;  ///< Of the survivors; indexed by age.
};

/// One value that a size policy has reconsidered. It may have stayed as it was.
struct SizingDecision {
  const char* subject;  ///< "eden", "survivor", "tenuring_threshold", "old_room", "old" or "boundary".
  std::uint64_t from;   ///< In bytes, but for the threshold. The boundary is old's share of the reservation.
  std::uint64_t to;
  const char* reason;  ///< docs/reference/collectors.md lists them.
};

/// The decaying averages that a size policy decides by. A cost is a share of the time.
struct SizingInputs {
  double young_cost = 0;
  double full_cost = 0;
  double throughput_goal = 0;
  double young_pause_seconds = 0;  ///< This and the rest are padded, so that they err high.
  double full_pause_seconds = 0;
  Bytes survived;
  Bytes promoted;
};

struct SizingReport {
  std::optional<SizingInputs> inputs;  ///< None unless an adaptive policy decided.
  std::vector<SizingDecision> decisions;
};

/// The objects of one kind and tag, dead ones included.
struct TypeCount {
  std::string name;
  std::uint64_t objects = 0;
  Bytes bytes;
};

struct Histogram {
  std::vector<TypeCount> types;  ///< The most bytes first.
  double seconds = 0;
};

/// What a collection of some regions set out to do, and found.
struct CollectionSetFigures {
  std::size_t old_regions = 0;
  double predicted_seconds = 0;
  std::size_t cards = 0;  ///< Scanned.
  std::size_t humongous_reclaimed = 0;
  bool prepares_mixed = false;  ///< The next one will take old regions too.
};

/// A part of a collection that has its own time.
struct CollectionStep {
  const char* name;
  double start_seconds;
  double seconds;
};

struct GCLAB_API CollectionEvent {
  CollectionKind kind;
  Cause cause;
  /// The collections of a pause share out all of it: the first starts at the safepoint request, each
  /// other where the one before ends, and the last ends when the mutators are released.
  double start_seconds = 0;
  double seconds = 0;
  double user_seconds = 0;  ///< CPU time of the whole process.
  double system_seconds = 0;
  double executor_seconds = 0;  ///< In phases for all workers. More workers cannot shorten the rest.

  HeapUsage before;
  HeapUsage after;                   ///< Before any resize that follows.
  std::optional<HeapUsage> resized;  ///< After it, if the collector says so.

  bool skipped = false;    ///< A young collection that was judged unsafe and did not run. Only logs show it.
  bool escalated = false;  ///< A full collection in a pause that set out to be a young one.
  bool promotion_failed = false;
  bool interrupted_cycle = false;  ///< A full collection that took over from a concurrent one.
  bool swept = false;              ///< A full collection that moved nothing.
  const char* trigger = nullptr;   ///< Why it started a cycle, if it did.
  /// Of a young collection: the sizes of the young objects that it kept, and of those that it made old.
  /// trace() and evacuate() add to them. What is left unset is derived from the spaces, if they tell.
  std::optional<Bytes> survived;
  std::optional<Bytes> promoted;
  std::vector<CollectionStep> steps;
  std::optional<CollectionSetFigures> collection_set;
  std::optional<unsigned> tenuring_threshold;  ///< For the next young collection.
  std::optional<Tenuring> tenuring;
  SizingReport sizing;                        ///< What was decided after it.
  std::optional<Histogram> histogram_before;  ///< These two under PrintClassHistogram...FullGC.
  std::optional<Histogram> histogram_after;
  std::vector<WorkerFigures> workers;  ///< Those that were called on.
  std::vector<PhaseFigures> phases;    ///< These two if they were simulated.
  std::vector<Contention> contention;

  /// Those that the workers traced: after a full collection, the live ones.
  std::uint64_t objects() const;
};

/// A skipped collection's time goes to the one after it, so that they still add up to the pause.
GCLAB_API std::vector<CollectionEvent> without_skipped(std::span<const CollectionEvent> collections);

/// From the safepoint request to the mutators' release. A VM operation's has no collections.
struct PauseEvent {
  double start_seconds = 0;
  double seconds = 0;
  double stopping_seconds = 0;  ///< Until the last mutator stopped.
  std::vector<CollectionEvent> collections;
};

/// A part of a cycle that runs concurrently with the mutators.
struct ConcurrentPhase {
  const char* name;  ///< Such as "mark" or "abortable-preclean".
  double start_seconds = 0;
  double seconds = 0;
  double active_seconds = 0;  ///< Without the pauses and sleeps inside it.
  double user_seconds = 0;    ///< CPU time of the whole process.
  double system_seconds = 0;

  double cpu_seconds = 0;        ///< Of the concurrent threads alone.
  bool abandoned = false;        ///< A pause ended its cycle, or the heap is being destroyed.
  bool completes_cycle = false;  ///< The cycle's garbage is now free.
  SizingReport sizing{};         ///< What was decided then.
};

/// One mutator's wait for the collector, which stops no other.
struct StallEvent {
  const char* reason;
  double start_seconds = 0;
  double seconds = 0;
  double paused_seconds = 0;  ///< The part of that in which the world was stopped anyway.
};

/// Called by one thread at a time, in order: no event is dated before the end of the one before it, and a
/// phase ends before the pause that interrupts its cycle or starts the next. A sink must not use the heap,
/// but for Heap::metrics().
class EventSink {
 public:
  virtual ~EventSink() = default;

  /// After the world has resumed.
  virtual void on_pause(const PauseEvent& /*pause*/) {}
  /// The first has only the name and the start.
  virtual void on_phase_start(const ConcurrentPhase& /*phase*/) {}
  virtual void on_phase_end(const ConcurrentPhase& /*phase*/) {}
  /// When it ends, so it may have begun before earlier events.
  virtual void on_stall(const StallEvent& /*stall*/) {}
  /// The verifier found the heap broken. The process aborts once every sink has returned.
  virtual void on_verification_failure(std::string_view /*message*/) {}
  /// The heap is being destroyed.
  virtual void on_shutdown(const HeapUsage& /*usage*/) {}
};

}  // namespace gclab
