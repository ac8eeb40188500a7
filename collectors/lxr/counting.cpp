#include "counting.hpp"

namespace gclab::lxr {
namespace {

struct alignas(64) Notes {
  explicit Notes(Parts& parts)
      : increments{parts.increments}, decrements{parts.decrements}, greys{parts.greys} {}

  Packets<Ref>::Writer increments;
  Packets<Ref>::Writer decrements;
  Packets<Ref>::Writer greys;
};

/// Every slot of a survivor counts for its target. Only a survivor's first count is set at once, and a copy's
/// lies on a line that no other worker has. The rest are left to the Reclaimer, so the pause waits for no old
/// count.
class Promote : public LinePolicy<Line::kYoung> {
 public:
  Promote(Parts& parts, CopyRoom& room, std::deque<Notes>& notes)
      : LinePolicy{room}, counts_{parts.counts}, remembered_{&parts.remembered}, by_worker_{&notes} {}

  void begin(Worker& worker) {
    worker_ = &worker;
    notes_ = &(*by_worker_)[worker.index()];
  }

  bool follows(Address slot, Ref target) const {
    if (fate_of(target) != Fate::kSkip) return true;
    note_increment(slot, target);
    return false;
  }
  void note_copy(Ref copy, Bytes /*size*/, bool /*promoted*/) { uncounted_ = copy; }
  void note_pinned(Ref object, Header header) {
    LinePolicy::note_pinned(object, header);
    uncounted_in_place_ = object;
  }
  void note_slot(Address slot, Ref target) {
    if (target == uncounted_) return counts_.set(std::exchange(uncounted_, {}), 1);
    if (target != uncounted_in_place_) return note_increment(slot, target);
    counts_.increment(std::exchange(uncounted_in_place_, {}), worker_->alone());
  }

 private:
  void note_increment(Address slot, Ref target) const {
    notes_->increments.add(target);
    if (lines_.at(target.address()) == Line::kCondemned) [[unlikely]]
      remembered_->add(*worker_, slot, target);
  }

  Counts counts_;
  RememberedSlots* remembered_;
  std::deque<Notes>* by_worker_;
  Worker* worker_ = nullptr;
  Notes* notes_ = nullptr;
  Ref uncounted_;
  Ref uncounted_in_place_;
};

}  // namespace

void count_young(Parts& parts, CollectionScope& collection, bool is_tracing) {
  std::deque<Notes> by_worker;
  while (by_worker.size() < parts.workers.size()) by_worker.emplace_back(parts);
  CopyRoom room{parts.heap, parts.workers, Claimant::kCollector, is_tracing ? &parts.heap.marks() : nullptr};
  const Promote policy{parts, room, by_worker};
  const LineTable lines = parts.heap.lines();
  const LiveMap marks = parts.heap.marks();

  const auto note_change = [&](Worker& worker, SlotLog::Entry entry, Ref value, bool is_young) {
    Notes& notes = by_worker[worker.index()];
    const Ref before = entry.old_value;
    if (value && lines.at(value.address()) == Line::kCondemned)
      parts.remembered.add(worker, entry.slot, value);
    if (value == before) {
      // The marker may have looked while it held something else.
      if (is_tracing && value && !marks.is_marked(value)) notes.greys.add(value);
      return;
    }
    if (before) notes.decrements.add(before);
    if (value && !is_young) notes.increments.add(value);
  };
  std::vector<Ref> finalizable;
  for (const auto& packet : parts.finalizable.take_all())
    finalizable.insert(finalizable.end(), packet.begin(), packet.end());
  parts.nursery.collect(collection, parts.workers, policy, note_change, finalizable);

  for (const Ref object : finalizable) parts.counts.set(object, Counts::kStuck);
  for (Notes& notes : by_worker) {
    notes.increments.flush();
    notes.decrements.flush();
    notes.greys.flush();
  }
}

// An object that is still a root keeps its count. Counting it twice for a moment would make it stick.
void count_roots(Parts& parts, const Pause& pause) {
  std::vector<Ref>& counted = parts.counted_roots;
  std::vector<Ref> now;
  std::vector<Ref> before;
  std::size_t index = 0;
  pause.roots().visit_all([&](Ref root) {
    if (index == counted.size()) counted.emplace_back();
    const Ref was = std::exchange(counted[index++], root);
    if (was == root) return;
    now.push_back(root);
    if (was) before.push_back(was);
  });
  before.insert(before.end(), counted.begin() + static_cast<std::ptrdiff_t>(index), counted.end());
  counted.resize(index);

  // One root more or fewer shifts all that follow it.
  std::ranges::sort(now, {}, &Ref::address);
  std::ranges::sort(before, {}, &Ref::address);
  const auto note = [](Packets<Ref>& to, const std::vector<Ref>& all, const std::vector<Ref>& but) {
    Packets<Ref>::Writer writer{to};
    std::vector<Ref> rest;
    std::ranges::set_difference(all, but, std::back_inserter(rest), {}, &Ref::address, &Ref::address);
    for (const Ref object : rest) writer.add(object);
    writer.flush();
  };
  note(parts.increments, now, before);
  note(parts.decrements, before, now);
}

}  // namespace gclab::lxr
