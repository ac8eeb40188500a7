// The Globals and Pins of one heap, and the RootSources that no mutator owns.
//
// A Global that a pause may leave for later needs a barrier, which costs a call. So the first few have none,
// and nor has any under a collector that moves only in pauses.
#pragma once

#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include <gclab/core/mutator/roots.hpp>
#include <gclab/core/object/root_set.hpp>

namespace gclab::detail {

class RootRegistry {
 public:
  /// A pause holds `tables` from start to end, which keeps out threads that have no mutator.
  RootRegistry(CourteousMutex& tables, const RootBarrier& barrier, bool defers)
      : tables_{tables}, barrier_{barrier}, most_plain_{defers ? 64 : SIZE_MAX} {}

  void add(Global& global) {
    const std::scoped_lock lock{tables_};
    if (plain_.owners.size() >= most_plain_) global.barrier_ = &barrier_;
    Globals& globals = group_of(global);
    enrol(globals.owners, global);
    globals.slots.push_back(&global.object_);
  }
  void remove(Global& global) {
    const std::scoped_lock lock{tables_};
    auto& [owners, slots] = group_of(global);
    slots[global.index_] = slots.back();
    slots.pop_back();
    withdraw(owners, global);
  }
  void hand_over(Global& from, Global& to) {
    const std::scoped_lock lock{tables_};
    const Ref object = barrier_.pass(from.object_);
    from.object_ = {};
    to.object_ = object;
  }
  /// A Pin, a RootSource or a ConservativeRange.
  template <class Root>
  void add(Root& root) {
    const std::scoped_lock lock{tables_};
    enrol(std::get<std::vector<Root*>>(others_), root);
  }
  template <class Root>
  void remove(Root& root) {
    const std::scoped_lock lock{tables_};
    withdraw(std::get<std::vector<Root*>>(others_), root);
  }

  // Under the lock.

  void list_ranges(FunctionRef<void(Span)> visit) const {
    for (const ConservativeRange* range : all<ConservativeRange>()) visit(range->memory_);
  }
  std::vector<Ref> pinned() const {
    std::vector<Ref> objects;
    for (const Pin* pin : all<Pin>()) {
      if (const Ref object = barrier_.pass(*pin->slot()); barrier_.is_object(object))
        objects.push_back(object);
    }
    return objects;
  }
  void list(RootSet& roots) const {
    roots.add(plain_.slots);
    roots.add(barred_.slots);
    list_sources([&](std::span<Ref> array) { roots.add(array); });
  }
  void list_sources(RootSource::Visitor visit) const {
    for (const RootSource* source : all<RootSource>()) source->list_(visit);
  }

  /// Those that have no barrier pass it at once.
  void defer_globals() {
    for (Ref* const slot : plain_.slots) barrier_.pass(*slot);
    unpassed_ = barred_.slots.size();
  }
  /// Up to so many of the others, through the barrier. False if none was left.
  bool pass_globals(std::size_t most) {
    // Downward, since remove() moves the last one down.
    unpassed_ = std::min(unpassed_, barred_.slots.size());
    if (unpassed_ == 0) return false;
    while (most-- > 0 && unpassed_ > 0) barrier_.pass(*barred_.slots[--unpassed_]);
    return true;
  }

 private:
  struct Globals {
    std::vector<Global*> owners;
    std::vector<Ref*> slots;  ///< In step with those.
  };

  template <class Root>
  const std::vector<Root*>& all() const {
    return std::get<std::vector<Root*>>(others_);
  }
  Globals& group_of(const Global& global) { return global.barrier_ != nullptr ? barred_ : plain_; }
  template <class Root>
  static void enrol(std::vector<Root*>& roots, Root& root) {
    root.index_ = roots.size();
    roots.push_back(&root);
  }
  template <class Root>
  static void withdraw(std::vector<Root*>& roots, Root& root) {
    roots.back()->index_ = root.index_;
    roots[root.index_] = roots.back();
    roots.pop_back();
  }

  CourteousMutex& tables_;
  const RootBarrier& barrier_;
  const std::size_t most_plain_;
  Globals plain_;
  Globals barred_;
  std::size_t unpassed_ = 0;  ///< Of those.
  std::tuple<std::vector<Pin*>, std::vector<RootSource*>, std::vector<ConservativeRange*>> others_;
};

}  // namespace gclab::detail
