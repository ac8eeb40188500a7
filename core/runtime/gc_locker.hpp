// HotSpot's GC locker: holds collections off while critical sections are open, and remembers what is owed.
//
// A pause that finds a section open closes the gate to new ones, and the last thread to leave runs the
// collection. Sections could then take turns for ever before a waiting allocation gets a pause of its own, so
// one that has lost too often keeps the gate closed until it has had it.
//
// Invariant: a deferred collection is owed until one at least as thorough has run. All of this is under the
// pause lock, but is_deferring(), which changes only in a pause.
#pragma once

#include <algorithm>
#include <optional>

#include <gclab/core/events/events.hpp>
#include <gclab/core/runtime/world.hpp>

namespace gclab::detail {

struct CollectionRequest {
  CollectionKind kind;
  Cause cause;
};

class GcLocker {
 public:
  explicit GcLocker(World& world) : world_{world} {}

  /// The last pause that was to collect found a section open.
  bool is_deferring() const { return deferring_; }
  bool is_gate_closed() const { return deferring_ || insisting_ > 0; }
  std::optional<CollectionRequest> owed() const { return owed_; }

  /// In a pause.
  bool is_held() const {
    return std::ranges::any_of(world_.mutators(),
                               [](const MutatorState* mutator) { return mutator->critical_depth > 0; });
  }

  /// In a pause. False if the collection is deferred.
  bool admit(World::Lock& lock, CollectionRequest request) {
    deferring_ = is_held();
    if (deferring_) {
      owe(request);
    } else {
      if (request.kind == CollectionKind::kFull || !owes_full()) owed_.reset();
      ++admitted_;
      lock.notify();
    }
    for (MutatorState* mutator : world_.mutators()) mutator->gate_closed = is_gate_closed();
    return !deferring_;
  }

  /// The same for a pause of the background thread's, which settles no debt. Other allocations may be
  /// waiting for that collection: the last section has yet to come for it.
  bool admit_move(World::Lock& lock) {
    if (is_held()) return admit(lock, {CollectionKind::kYoung, Cause::kGcLocker});
    for (MutatorState* mutator : world_.mutators()) mutator->gate_closed = is_gate_closed();
    lock.notify();
    return true;
  }

  /// For a new section.
  void await_open_gate(World::Lock& lock) {
    lock.wait([this] { return !is_gate_closed(); });
  }

  /// For an allocation that needs `request`, while deferring. Returns once the sections have ended and a
  /// collection has run. If it `insists`, no section has opened since, and the caller must ask for a
  /// collection before it lets go of the lock: that pause opens the gate.
  void await_collection(World::Lock& lock, CollectionRequest request, bool insists) {
    owe(request);
    insisting_ += static_cast<unsigned>(insists);
    // Not for `!deferring_`: the next deferral may begin before this thread wakes.
    lock.wait([this, seen = admitted_] { return admitted_ != seen; });
    insisting_ -= static_cast<unsigned>(insists);
  }

 private:
  bool owes_full() const { return owed_ && owed_->kind == CollectionKind::kFull; }

  void owe(CollectionRequest request) {
    if (owes_full()) return;
    owed_ = request;
    if (request.kind == CollectionKind::kYoung) owed_->cause = Cause::kGcLocker;
  }

  World& world_;
  bool deferring_ = false;
  std::uint64_t admitted_ = 0;
  unsigned insisting_ = 0;
  std::optional<CollectionRequest> owed_;
};

}  // namespace gclab::detail
