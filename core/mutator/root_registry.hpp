// The Globals and Pins of one heap, and the RootSources that no mutator owns.
#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include <gclab/core/mutator/roots.hpp>
#include <gclab/core/object/root_set.hpp>

namespace gclab::detail {

class RootRegistry {
 public:
  /// A pause holds `tables` from start to end, which keeps out threads that have no mutator.
  RootRegistry(CourteousMutex& tables, const RootBarrier& barrier) : tables_{tables}, barrier_{barrier} {}

  void add(Global& global) {
    const std::scoped_lock lock{tables_};
    enrol(globals_, global);
    global_slots_.push_back(&global.object_);
  }
  void remove(Global& global) {
    const std::scoped_lock lock{tables_};
    global_slots_[global.index_] = global_slots_.back();
    global_slots_.pop_back();
    withdraw(globals_, global);
  }
  void hand_over(Global& from, Global& to) {
    const std::scoped_lock lock{tables_};
    const Ref object = barrier_.pass(from.object_);
    from.object_ = {};
    to.object_ = object;
  }
  void add(Pin& pin) {
    const std::scoped_lock lock{tables_};
    enrol(pins_, pin);
  }
  void remove(Pin& pin) {
    const std::scoped_lock lock{tables_};
    withdraw(pins_, pin);
  }
  void add(RootSource& source) {
    const std::scoped_lock lock{tables_};
    enrol(sources_, source);
  }
  void remove(RootSource& source) {
    const std::scoped_lock lock{tables_};
    withdraw(sources_, source);
  }

  // Under the lock.

  std::vector<Ref> pinned() const {
    std::vector<Ref> objects;
    for (const Pin* pin : pins_) {
      if (const Ref object = barrier_.pass(*pin->slot())) objects.push_back(object);
    }
    return objects;
  }
  void list(RootSet& roots) const {
    roots.add(global_slots_);
    list_sources([&](std::span<Ref> array) { roots.add(array); });
  }
  void list_sources(RootSource::Visitor visit) const {
    for (const RootSource* source : sources_) source->list_(visit);
  }

  void defer_globals() { unpassed_ = global_slots_.size(); }
  /// Up to so many of those, through the barrier. False if none was left.
  bool pass_globals(std::size_t most) {
    // Downward, since remove() moves the last one down.
    unpassed_ = std::min(unpassed_, global_slots_.size());
    if (unpassed_ == 0) return false;
    while (most-- > 0 && unpassed_ > 0) barrier_.pass(*global_slots_[--unpassed_]);
    return true;
  }

 private:
  template <class Root>
  static void enrol(std::vector<Root*>& all, Root& root) {
    root.index_ = all.size();
    all.push_back(&root);
  }
  template <class Root>
  static void withdraw(std::vector<Root*>& all, Root& root) {
    all.back()->index_ = root.index_;
    all[root.index_] = all.back();
    all.pop_back();
  }

  CourteousMutex& tables_;
  const RootBarrier& barrier_;
  std::size_t unpassed_ = 0;
  std::vector<Global*> globals_;
  std::vector<Ref*> global_slots_;  ///< In step with `globals_`.
  std::vector<Pin*> pins_;
  std::vector<RootSource*> sources_;
};

}  // namespace gclab::detail
