// Guesses when, between two snapshots, each slot changed and each root was dropped.
//
// A slot cannot change before its holder and its new target are born, and for a new object that is the best
// guess. A change that lets objects die is put where they have lived a whole number of intervals. A lifetime
// is seen by as many snapshots as it is intervals long, on average, so that leaves no bias in what is live at
// a moment between two snapshots, even for objects that live far less than one interval.
#pragma once

#include <gclab/bench/recording/script/shadow_heap.hpp>

namespace gclab::bench::recording {

/// A store, or with a null holder the end of a root.
struct Change {
  Id holder;
  std::uint32_t slot;
  Id value;
  Id old_value;
  std::uint32_t moment = 0;  ///< The number of the interval's births that come before it.
};

/// One interval's step from one graph to the next.
struct Step {
  const ShadowHeap& heap;
  const Paths& before;
  const Paths& after;
  const Interval& interval;
  std::uint32_t number;
  std::span<const float> phases;  ///< After each birth, the share of the interval's bytes so far.

  bool is_new(Id id) const { return id != kNull && !before.reaches(id); }
  bool dies(Id id) const { return before.reaches(id) && !after.reaches(id); }
  /// Whether the change cuts the path to it.
  bool is_last_step_to_old_value(const Change& change) const {
    const Path& path = before.to[change.old_value];
    return path.parent == change.holder && path.slot == change.slot;
  }
};

/// Takes the interval's stores, and returns what a replay must do, in order.
std::vector<Change> timetable(const Step& step, std::vector<Change> changes);

}  // namespace gclab::bench::recording
