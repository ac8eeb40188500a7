// The stages of a cycle, and of the end of an old marking. Each is a list of steps, which may stop for a
// pause at any time and go on later, or in that pause.
//
// Invariant: every mutator has been flushed and has its new barrier before the next stage does anything. So a
// stage ends in a pause, or is followed by a handshake. Ending one takes constant time.
#pragma once

#include "copier.hpp"
#include "old_generation.hpp"
#include "updater.hpp"

namespace gclab::shenandoah {

inline constexpr CollectionKind kInitMark{"init-mark"};
inline constexpr CollectionKind kFinalMark{"final-mark"};
inline constexpr CollectionKind kInitEvacuation{"init-evacuation"};
inline constexpr CollectionKind kFinalOldMark{"final-old-mark"};

enum class Stage : std::uint8_t {
  kIdle,  ///< The old regions may be being marked.
  kReset,
  kMark,
  kClear,
  kChoose,
  kEvacuate,
  kUpdate,
  kRelease,
  kClearOld,
  kSweepOld,
};

class Cycle {
 public:
  explicit Cycle(Parts& parts) : parts_{parts} { settle_sizes(); }

  Stage stage() const { return stage_; }
  const char* phase_name() const { return plan_of(stage_).name; }
  /// How many stages have ended.
  std::uint64_t turn() const { return turn_; }
  Barrier barrier() const;
  /// For the verifier.
  bool is_marked(Ref object) const;
  bool accounts_for(Address slot, Ref target) const;

  /// While it is idle: whether anything but the mutators' need for memory calls for a cycle.
  bool is_requested() const;
  void start();
  /// Why this one has started.
  const char* trigger() const { return whole_ != Whole::kNone ? "request" : "allocation rate"; }
  /// True once the stage has nothing to do.
  bool work(const CycleStep& step);
  /// Unless a mutator has found more to mark.
  bool may_end_stage() const;
  /// The kind that the stage has to end in, if any.
  std::optional<CollectionKind> pause_to_end_stage() const;
  void end_stage();

  // In a pause.

  /// Runs what is left of the cycle, or else of the end of an old marking.
  void finish(const CycleStep& step);
  /// Around a full collection, when it is idle.
  void abandon_old_marking() { old_.abandon(); }
  void note_compacted();

 private:
  using Step = bool (Cycle::*)(const CycleStep&);
  struct Plan {
    const char* name;
    std::array<Step, 5> steps;  ///< The rest are null.
  };
  /// How far a requested collection of the whole heap has come.
  enum class Whole : std::uint8_t { kNone, kMarksOld, kEvacuatesOld };

  static const Plan& plan_of(Stage stage);
  Stage next_stage();
  void settle_sizes();

  bool mark_old(const CycleStep& step);
  bool plan_old_marking(const CycleStep& step);
  bool clear_old_marks(const CycleStep& step) { return old_.clear_marks(step); }
  bool take_roots(const CycleStep& step) { return step.take_roots(); }
  bool list_snapshot(const CycleStep& step);
  bool scan_cards(const CycleStep& step);
  bool mark(const CycleStep& step) { return parts_.young.mark(step); }
  bool clear_references(const CycleStep& step) { return ending_marking().clear_references(step); }
  bool enqueue(const CycleStep& step) { return ending_marking().enqueue(step); }
  bool count(const CycleStep& step);
  bool choose(const CycleStep& step);
  bool evacuate(const CycleStep& step);
  bool list_promoted(const CycleStep& step);
  bool record_promoted(const CycleStep& step);
  Address record_some(const Region& region, Span rest) const;
  bool list_holders(const CycleStep& step);
  bool update(const CycleStep& step) { return updater_.step(step); }
  bool update_weak_tables(const CycleStep& step);
  bool clear_marks(const CycleStep& step);
  bool retain_kept(const CycleStep& step);
  bool release(const CycleStep& step);
  bool begin_old_sweep(const CycleStep& step);
  bool sweep_old(const CycleStep& step) { return old_.sweep(step); }
  bool end_old_sweep(const CycleStep& step);

  SnapshotMarking& ending_marking() const { return stage_ >= Stage::kClearOld ? parts_.old : parts_.young; }

  Parts& parts_;
  CollectionSet collection_set_{parts_};
  OldGeneration old_{parts_, collection_set_};
  Updater updater_{parts_};

  Stage stage_ = Stage::kIdle;
  std::size_t next_step_ = 0;
  std::uint64_t turn_ = 0;
  bool is_concurrent_ = true;
  bool starts_old_marking_ = false;
  Whole whole_ = Whole::kNone;

  RegionList snapshot_;  ///< The young regions. From Stage::kChoose on, only those with something live.
  RegionList fresh_;     ///< Those that mutators filled between the first pause and the evacuation.
  RegionPackets packets_;
  std::size_t tables_updated_ = 0;

  Counter& cycles_ = parts_.heap.metrics.counter("cycles");
  Counter& mixed_cycles_ = parts_.heap.metrics.counter("mixed_cycles");
  Counter& old_markings_ = parts_.heap.metrics.counter("old_markings");
  Counter& promoted_in_place_ = parts_.heap.metrics.counter("promoted_in_place", "bytes");
};

}  // namespace gclab::shenandoah
