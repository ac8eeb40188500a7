// A collector's view of the stopped world, and how it reports each collection that it runs there.
#pragma once

#include <gclab/core/base/api.hpp>
#include <gclab/core/base/errors.hpp>
#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/events/events.hpp>
#include <gclab/core/object/root_set.hpp>
#include <gclab/core/os/stopwatch.hpp>

namespace gclab {

struct HeapContext;

namespace detail {
struct Runtime;
class WeakTables;
}  // namespace detail

struct Interval {
  double start_seconds = 0;
  double end_seconds = 0;

  double seconds() const { return end_seconds - start_seconds; }
};

class GCLAB_API Pause {
 public:
  Pause(detail::Runtime& runtime, PauseEvent& event, detail::Stopwatch stopwatch, CollectionKind wanted,
        Cause cause)
      : runtime_{runtime}, event_{event}, stopwatch_{stopwatch}, wanted_{wanted}, cause_{cause} {}

  const HeapContext& heap() const;

  /// The least that the requester asks for.
  CollectionKind wanted() const { return wanted_; }
  Cause cause() const { return cause_; }

  double uptime_seconds() const;
  std::size_t mutator_count() const;
  /// False while a critical section is open, which only a background thread's pause can find.
  bool may_move() const;

  /// Processing references adds roots, so ask again after it.
  RootSet roots() const;
  /// In a background thread's pause: each root goes through MutatorPart::take_root() before a mutator next
  /// reads it. A mutator's own do before Background::pause() returns, in a handshake, and a few Globals and
  /// any RootSource without an owner as the pause ends. Background::take_roots() does the rest, and so does
  /// any roots().
  void defer_roots() { defers_roots_ = true; }
  bool defers_roots() const { return defers_roots_; }
  /// The objects that Pins and conservative roots hold, which are among the roots. One may be here twice.
  std::vector<Ref> pinned() const;

  /// Makes the rest of this pause treat every soft reference as weak.
  void clear_soft_references() { clears_soft_references_ = true; }

  // Once a collection's scope has closed.

  /// To add what is decided after it.
  CollectionEvent& last_collection();
  /// When it ran, on the clock that policies go by: see HeapOptions::policy_clock.
  Interval last_interval() const { return last_interval_; }

  /// Why the pending allocation fails, if not for want of room.
  void blame(Shortage shortage) { shortage_ = shortage; }
  Shortage shortage() const { return shortage_; }

  /// Tells logs and counters that the heap was resized after the last collection. Before allocating for the
  /// mutator.
  void report_resize();

  /// Once in each collection, after references are processed: registrations for finalization follow their
  /// objects. `survivor` gives a condemned object's new place, or null if it died.
  void update_weak_tables(std::span<const Span> condemned, FunctionRef<Ref(Ref)> survivor) const;
  void update_weak_tables(Span condemned, FunctionRef<Ref(Ref)> survivor) const {
    update_weak_tables(std::span{&condemned, 1}, survivor);
  }

  // For the kernels.
  bool keeps_soft_reference(std::uint64_t last_use_ms) const;
  detail::WeakTables& weak_tables() const;

 private:
  friend class CollectionScope;

  detail::Runtime& runtime_;
  PauseEvent& event_;
  detail::Stopwatch stopwatch_;
  CollectionKind wanted_;
  Cause cause_;
  bool clears_soft_references_ = false;
  bool defers_roots_ = false;
  Interval last_interval_;
  Shortage shortage_ = Shortage::kHeap;
};

/// One collection: measured, verified if flags ask, and reported after the pause. Scopes do not nest.
/// Close it before resizing, and before allocating for the mutator.
class [[nodiscard]] GCLAB_API CollectionScope {
 public:
  CollectionScope(Pause& pause, CollectionKind kind, Cause cause);
  CollectionScope(const CollectionScope&) = delete;
  CollectionScope& operator=(const CollectionScope&) = delete;
  ~CollectionScope();

  Pause& pause() const { return pause_; }
  Cause cause() const { return event_.cause; }
  const HeapUsage& usage_before() const { return event_.before; }
  /// To be filled in. No collector decides by what it or another has written here.
  CollectionEvent& event() { return event_; }

  /// Runs `work` as one of the event's steps.
  void time_step(const char* name, FunctionRef<void()> work);
  /// Under VerifyDuringGC, traces the heap afresh and aborts if it reaches an object that is not marked.
  void verify_marks(FunctionRef<bool(Ref)> is_marked) const;

 private:
  Pause& pause_;
  CollectionEvent event_;
  std::optional<double> policy_start_;
};

}  // namespace gclab
