#include <gclab/collectors/toolkit/concurrent/copy_race.hpp>
#include <gclab/collectors/toolkit/concurrent/snapshot_marking.hpp>
#include <gclab/core/object/reference_object.hpp>

namespace gclab {
namespace {

using detail::kReferentSlot;
using detail::kValueSlot;

constexpr std::size_t kReferencesAtOnce = 256;

void set_watched(Ref key, bool on) {
  change_header(key, [on](Header header) { return header.with_watched(on); });
}

/// Takes a few from the back, for `use`. False if there were none.
template <class Item, class Use>
bool take_some(std::vector<Item>& items, Use use) {
  const std::size_t count = std::min(items.size(), kReferencesAtOnce);
  for (const Item& item : std::span{items}.last(count)) use(item);
  items.resize(items.size() - count);
  return count != 0;
}

}  // namespace

void SnapshotMarking::start(SnapshotMarking* other) {
  other_ = other;
  strong_.emplace(scope_for(Level::kStrong));
  revival_.emplace(scope_for(Level::kRevived));
  listed_ = sorted_ = 0;
  has_revived_ = false;
}

Marking::Scope SnapshotMarking::scope_for(Level level) {
  const bool is_strong = level == Level::kStrong;
  const auto note_reached = [this, level](Worker& worker, Ref key) {
    const auto [first, last] = ephemerons_by_key_.equal_range(key.address().bits);
    for (auto waiting = first; waiting != last; ++waiting) {
      const Level least = std::min(level, level_of(waiting->second));
      follow_value(waiting->second, least, least == level ? &worker : nullptr);
    }
  };
  return {.live = is_strong ? maps_.live : maps_.revived,
          .format = format_,
          .range = heap_,
          .regions = regions_,
          .covered = covered_,
          .foreign = other_ != nullptr ? other_->covered_ : 0,
          .foreign_log = other_ != nullptr ? &other_->log_ : nullptr,
          .stronger = is_strong ? nullptr : &maps_.live,
          .note_reached = note_reached};
}

SnapshotMarking::Level SnapshotMarking::level_of(Ref object) const {
  if (!covers(object) || maps_.live.is_marked(object)) return Level::kStrong;
  return maps_.revived.is_marked(object) ? Level::kRevived : Level::kDead;
}

void SnapshotMarking::follow_value(Ref ephemeron, Level level, Worker* worker) {
  const Ref value = format_.read(ephemeron, kValueSlot);
  if (!value) return;
  if (other_ != nullptr && other_->wants(value)) return other_->log_.add({value});
  if (level <= level_of(value)) return;
  if (worker != nullptr) return worker->push(value.address().bits);
  (level == Level::kStrong ? log_ : revivals_).add({value});
}

void SnapshotMarking::mark_from_log(const CycleStep& step) { step.trace(*strong_, log_); }

bool SnapshotMarking::mark(const CycleStep& step) {
  return step.repeat([&] {
    if (log_.count() != 0 || strong_->has_work()) {
      mark_from_log(step);
    } else if (strong_->has_undecided() || revival_->has_undecided() || sorted_ < references_.size()) {
      sort_out_references();
    } else if (revivals_.count() != 0 || revival_->has_work()) {
      has_revived_ = true;
      step.trace(*revival_, revivals_);
    } else {
      return list_finalizable(step);
    }
    return true;
  });
}

bool SnapshotMarking::has_work() const {
  return log_.count() != 0 || strong_->has_work() || strong_->has_undecided() || revivals_.count() != 0 ||
         revival_->has_work() || revival_->has_undecided() || sorted_ < references_.size() ||
         listed_ < snapshot_.size();
}

void SnapshotMarking::sort_out_references() {
  strong_->take_undecided(references_);
  revival_->take_undecided(references_);
  for (const std::size_t end = std::min(sorted_ + kReferencesAtOnce, references_.size()); sorted_ < end;) {
    const Ref reference = references_[sorted_++];
    if (header_of(reference).kind() != Kind::kEphemeron) continue;
    const Ref key = format_.read(reference, kReferentSlot);
    const Level level = level_of(key);
    if (level != Level::kDead) follow_value(reference, std::min(level, level_of(reference)), nullptr);
    if (level == Level::kStrong) continue;
    set_watched(key, true);
    ephemerons_by_key_.emplace(key.address().bits, reference);
  }
}

// An object that is registered later is in a mutator's hands, and so ends up marked.
bool SnapshotMarking::list_finalizable(const CycleStep& step) {
  if (listed_ == snapshot_.size()) return false;
  std::vector<Ref> unmarked;
  step.update_weak_tables(snapshot_[listed_++], [&](Ref object) {
    if (!maps_.live.is_marked(object)) unmarked.push_back(object);
    return object;
  });
  revivals_.add(std::move(unmarked));
  return true;
}

void SnapshotMarking::finish() {
  strong_.reset();
  revival_.reset();
  is_clearing_.store(true, std::memory_order_relaxed);
}

void SnapshotMarking::abandon() {
  strong_.reset();
  revival_.reset();
  log_.take_all();
  revivals_.take_all();
  references_.clear();
  while (unwatch_some()) continue;
}

bool SnapshotMarking::has_lapsed(Ref reference) const {
  // Acquire, paired with clear_references(). The caller's load may have come before the clearing.
  return is_clearing_.load(std::memory_order_acquire) ? is_doomed(reference)
                                                      : !format_.read(reference, kReferentSlot);
}

bool SnapshotMarking::is_doomed(Ref reference) const {
  const Ref referent = format_.read(reference, kReferentSlot);
  if (!referent) return true;
  if (!covers(reference)) return false;
  const Kind kind = header_of(reference).kind();
  const bool outlasts_revival = kind == Kind::kEphemeron || kind == Kind::kPhantom;
  return level_of(referent) < (outlasts_revival ? Level::kRevived : level_of(reference));
}

bool SnapshotMarking::clear_references(const CycleStep& step) {
  const auto clear = [this](Ref reference) {
    if (!format_.read(reference, kReferentSlot) || !is_doomed(reference)) return;
    format_.write(reference, kReferentSlot, {});
    format_.write(reference, kValueSlot, {});
    const std::uint64_t queue = detail::reference_data(reference, format_.slot_size()).queue;
    if (queue != detail::kNoQueue) to_queue_.push_back({reference, queue});
  };
  if (!step.repeat([&] { return take_some(references_, clear) || unwatch_some(); })) return false;
  is_clearing_.store(false, std::memory_order_release);
  return true;
}

bool SnapshotMarking::unwatch_some() {
  for (std::size_t count = 0; count < kReferencesAtOnce && !ephemerons_by_key_.empty(); ++count) {
    set_watched(Ref::at({ephemerons_by_key_.begin()->first}), false);
    ephemerons_by_key_.erase(ephemerons_by_key_.begin());
  }
  return !ephemerons_by_key_.empty();
}

// Nothing is queued until all are judged: a mutator could register anew what it takes from a queue.
bool SnapshotMarking::enqueue(const CycleStep& step) {
  const auto survivor = [this](Ref object) { return maps_.live.is_marked(object) ? object : Ref{}; };
  const auto judge_region = [&] {
    if (snapshot_.empty() || !has_revived_) return false;
    step.with_weak_tables([&](detail::WeakTables& tables) {
      for (const auto& dead : tables.take_dead_finalizable({&snapshot_.back(), 1}, survivor))
        to_queue_.push_back(dead);
    });
    maps_.live.absorb(maps_.revived, snapshot_.back());
    snapshot_.pop_back();
    return true;
  };
  const auto enqueue_some = [&] {
    if (to_queue_.empty()) return false;
    step.with_weak_tables([&](detail::WeakTables& tables) {
      take_some(to_queue_, [&](const auto& entry) { tables.enqueue(entry.queue, entry.object); });
    });
    return true;
  };
  return step.repeat(judge_region) && step.repeat(enqueue_some);
}

}  // namespace gclab
