// The marking kernel, confined to a part of the heap and safe while the mutators run. What they change
// meanwhile is the collector's to hand in: the cards that they dirtied, or the references that they
// overwrote.
//
// A Marking lasts for a cycle. A tracer lasts for one step of it, or for one pause.
#pragma once

#include <memory>

#include <gclab/collectors/toolkit/concurrent/grey_set.hpp>
#include <gclab/collectors/toolkit/concurrent/pacer.hpp>
#include <gclab/collectors/toolkit/concurrent/snapshot_log.hpp>
#include <gclab/collectors/toolkit/references/reference_processor.hpp>
#include <gclab/collectors/toolkit/tables/line_table.hpp>
#include <gclab/collectors/toolkit/tables/live_map.hpp>
#include <gclab/collectors/toolkit/tables/object_stripes.hpp>
#include <gclab/collectors/toolkit/tables/region_map.hpp>
#include <gclab/collectors/toolkit/tables/zones.hpp>

namespace gclab {

class Marking {
 public:
  /// The objects that it decides on do not move meanwhile. All others count as live, and are not traced.
  struct Scope {
    const LiveMap& live;
    ReferenceFormat format;
    Span range;
    Zones zones{};               ///< If given, only the zones of the range that are in the snapshot.
    bool mutators_mark = false;  ///< They set marks in `live` too.
    /// If given, only the old objects of the range. Between steps, the collector may then free any marked
    /// object that is plain, if it leaves the marks alone.
    LineTable lines{};
    /// With those: hears of each slot of a marked object whose target is on a condemned line.
    std::function<void(Worker&, Address slot, Ref target)> remember{};

    /// If given, only the regions with any of the traits `covered`. References into those with any that are
    /// `foreign` go to `foreign_log`, unless they are marked.
    RegionMap regions{};
    RegionMap::Traits covered = 0;
    RegionMap::Traits foreign = 0;
    Packets<Ref>* foreign_log = nullptr;
    /// What is marked there counts as live, and is not traced.
    const LiveMap* stronger = nullptr;
    /// Hears of each watched object that it marks, outside ConcurrentTracer::finish(). It may push objects.
    std::function<void(Worker&, Ref key)> note_reached{};
  };

  explicit Marking(Scope scope) : scope_{std::move(scope)} {}

  const Scope& scope() const { return scope_; }
  bool covers(Ref object) const {
    return scope_.range.contains(object.address()) &&
           (!scope_.zones || scope_.zones.is(object.address(), Zones::kInSnapshot)) &&
           (!scope_.lines || scope_.lines.is_old(object)) &&
           (!scope_.regions || scope_.regions.has_any(object, scope_.covered));
  }
  bool is_live(Ref object) const {
    return !covers(object) || scope_.live.is_marked(object) ||
           (scope_.stronger != nullptr && scope_.stronger->is_marked(object));
  }

  /// Empties the worker's queue, and keeps its tasks for a later step. Any thread.
  void put_aside(Worker& worker) { grey_.take_over(worker.queue()); }

  // While no worker runs.

  bool has_work() const { return !grey_.empty(); }
  // For a caller who processes references itself.
  bool has_undecided() const { return !undecided_.empty(); }
  void take_undecided(std::vector<Ref>& references) {
    references.insert(references.end(), undecided_.begin(), undecided_.end());
    undecided_.clear();
  }
  /// Leaves the marks.
  void abandon() {
    grey_.clear();
    undecided_.clear();
  }

 private:
  friend class ConcurrentTracer;

  Scope scope_;
  detail::GreySet grey_;
  /// Marked reference objects whose referents were not. One may be here twice.
  std::vector<Ref> undecided_;
};

class GCLAB_API ConcurrentTracer : public Tracer {
 public:
  static std::unique_ptr<ConcurrentTracer> in_pause(Marking& marking, Workers& workers, const Pause& pause);
  /// It stops early when the pacer must yield, and puts the rest aside.
  static std::unique_ptr<ConcurrentTracer> concurrent(Marking& marking, Workers& workers, const Pacer& pacer);

  // These three queue the objects that they find, for drain().

  Ref keep_alive(Worker& worker, Ref object) final {
    if (!marking_.is_live(object)) worker.push(object.address().bits);
    return object;
  }
  /// Every slot counts as strong.
  virtual void scan_holders(Worker& worker, ObjectStripe stripe) = 0;
  /// Scans the marked objects on those cards of a space, which ascend.
  virtual void rescan(Worker& worker, std::span<const Address> cards, Span objects,
                      const ObjectStarts& starts) = 0;

  /// Runs `scan` for each task, and marks from what they queue and from what was put aside.
  void trace(Phase phase, std::size_t tasks = 0, std::optional<Workers::TaskFunction> scan = {});
  /// The same from the objects in those packets. Any that it has no time for stay there.
  void trace(Packets<Ref>& greys);
  /// Ends the marking, in a pause: processes references, and updates the weak tables.
  void finish(Pause& pause, Staff staff);
  /// Hands in the workers' figures and their undecided references. The two above do that themselves.
  void flush() { hand_in(marking_.undecided_); }

  Ref survivor(Ref object) const final { return marking_.is_live(object) ? object : Ref{}; }
  void note_slot(Worker& worker, Address slot, Ref target) final {
    const Marking::Scope& scope = marking_.scope();
    if (scope.lines && scope.lines.at(target.address()) == Line::kCondemned)
      scope.remember(worker, slot, target);
  }

 protected:
  ConcurrentTracer(Marking& marking, Workers& workers) : marking_{marking}, workers_{workers} {}

  Marking& marking_;
  ReferenceProcessor* references_ = nullptr;  ///< Until there is one, reference objects stay undecided.

 private:
  virtual bool must_yield() = 0;
  virtual void decide(Worker& worker, Ref reference) = 0;
  virtual void hand_in(std::vector<Ref>& undecided) = 0;

  Workers& workers_;
};

}  // namespace gclab
