// Marks a snapshot of some regions and processes their references, all while the mutators run. Two pauses
// bound it, in constant time. A ReferenceProcessor would come to the same outcome.
//
//   1. start(), in a pause. The roots and all that mutators overwrite or load weakly go to log().
//   2. mark() marks what is strongly reachable. What only finalization would revive goes into a second map.
//   3. finish(), in a pause that finds no work. Both maps are now final, so has_lapsed() can tell
//      a mutator which references are as good as cleared.
//   4. clear_references().
//   5. After a handshake, enqueue() fills the queues, and adds the second map to the first.
//
// An ephemeron whose key is not marked waits in an index, and the key's header is watched.
#pragma once

#include <unordered_map>

#include <gclab/collectors/toolkit/concurrent/cycle_step.hpp>

namespace gclab {

class GCLAB_API SnapshotMarking {
 public:
  /// Both are clear where the snapshot lies. Markings of different regions may share them.
  struct Maps {
    const LiveMap& live;
    const LiveMap& revived;
  };

  /// The snapshot is the regions that have any of the traits `covered`. All other objects count as live.
  SnapshotMarking(const HeapMemory& memory, Maps maps, RegionMap regions, RegionMap::Traits covered)
      : format_{memory.format()},
        heap_{memory.reserved()},
        maps_{maps},
        regions_{regions},
        covered_{covered} {}

  // Any thread.

  /// It changes only in pauses.
  bool is_on() const { return strong_.has_value(); }
  bool covers(Ref object) const { return regions_.has_any(object, covered_); }
  /// Whether it belongs in the log. It is not null.
  bool wants(Ref object) const { return is_on() && covers(object) && !maps_.live.is_marked(object); }
  Packets<Ref>& log() { return log_; }
  /// For MutatorPart::has_lapsed().
  bool has_lapsed(Ref reference) const;

  // In a pause.

  /// `other`, if given, has just started too, and gets the references that lead from here into its snapshot.
  void start(SnapshotMarking* other = nullptr);
  void finish();
  /// Leaves the marks.
  void abandon();

  // The steps return true when they are done.

  /// Before the first mark(): the regions of the snapshot.
  void cover(std::vector<Span> regions) { snapshot_ = std::move(regions); }
  /// Only from the log, for a caller who has more to put there.
  void mark_from_log(const CycleStep& step);
  bool mark(const CycleStep& step);
  bool has_work() const;
  bool clear_references(const CycleStep& step);
  bool enqueue(const CycleStep& step);

 private:
  enum class Level : std::uint8_t { kDead, kRevived, kStrong };

  Marking::Scope scope_for(Level level);
  Level level_of(Ref object) const;
  bool is_doomed(Ref reference) const;
  void sort_out_references();
  void follow_value(Ref ephemeron, Level level, Worker* worker);
  bool list_finalizable(const CycleStep& step);
  bool unwatch_some();

  const ReferenceFormat format_;
  const Span heap_;
  const Maps maps_;
  const RegionMap regions_;
  const RegionMap::Traits covered_;

  std::optional<Marking> strong_;
  std::optional<Marking> revival_;
  SnapshotMarking* other_ = nullptr;
  Packets<Ref> log_;
  Packets<Ref> revivals_;
  std::vector<Span> snapshot_;
  std::size_t listed_ = 0;  ///< Of those regions, for their dead objects that await finalization.
  bool has_revived_ = false;

  std::vector<Ref> references_;  ///< Whose referents were not marked when they were. One may be here twice.
  std::size_t sorted_ = 0;
  std::unordered_multimap<std::uintptr_t, Ref> ephemerons_by_key_;
  std::vector<detail::WeakTables::Finalizable> to_queue_;  ///< Cleared references too.
  std::atomic<bool> is_clearing_{false};
};

}  // namespace gclab
