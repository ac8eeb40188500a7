// The Globals, Pins and RootSources of one heap.
#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include <gclab/core/mutator/roots.hpp>
#include <gclab/core/object/root_set.hpp>

namespace gclab::detail {

class RootRegistry {
 public:
  /// A collection holds `tables` from start to end, which keeps out threads that have no mutator.
  explicit RootRegistry(std::mutex& tables) : tables_{tables} {}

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
    to.object_ = std::exchange(from.object_, {});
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

  // In a collection.

  std::vector<Ref> pinned() const {
    std::vector<Ref> objects;
    for (const Pin* pin : pins_) {
      if (pin->get()) objects.push_back(pin->get());
    }
    return objects;
  }
  void list(RootSet& roots) const {
    roots.add(global_slots_);
    for (const RootSource* source : sources_) source->list_([&](std::span<Ref> array) { roots.add(array); });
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

  std::mutex& tables_;
  std::vector<Global*> globals_;
  std::vector<Ref*> global_slots_;  ///< In step with `globals_`.
  std::vector<Pin*> pins_;
  std::vector<RootSource*> sources_;
};

}  // namespace gclab::detail
