// What the heap knows about objects from the outside: registrations for finalization, and the reference
// queues.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include <gclab/core/base/function_ref.hpp>
#include <gclab/core/mutator/root_barrier.hpp>
#include <gclab/core/object/root_set.hpp>

namespace gclab::detail {

/// Gives an object's address after a collection, or null if it is dead.
using Survivor = FunctionRef<Ref(Ref)>;

class WeakTables {
 public:
  struct Finalizable {
    Ref object;
    std::uint64_t queue;
  };

  /// A pause holds `tables` from start to end.
  WeakTables(CourteousMutex& tables, const RootBarrier& barrier) : tables_{tables}, barrier_{barrier} {}

  // These take the lock.
  void add_finalizable(Ref object, std::uint64_t queue);
  std::uint64_t open_queue();
  void close_queue(std::uint64_t queue);
  Ref dequeue(std::uint64_t queue);

  // Under the lock.
  void list(RootSet& roots);
  /// Nothing may be enqueued until they have all passed.
  void defer_queued();
  /// Up to so many of those, through the barrier. False if none was left.
  bool pass_queued(std::size_t most);
  /// Does nothing if the queue is closed.
  void enqueue(std::uint64_t queue, Ref object);
  /// Unregisters the dead objects, and returns those whose queue is still open.
  std::vector<Finalizable> take_dead_finalizable(std::span<const Span> condemned, Survivor survivor);
  /// A collection's last step: follows the objects that moved and forgets those that died.
  void sweep(std::span<const Span> condemned, Survivor survivor);

 private:
  struct Queue {
    std::vector<Ref> objects;
    std::size_t taken = 0;
  };

  static constexpr Bytes kGrain = 64_KiB;

  void add(Finalizable entry) { finalizable_[align_down(entry.object.address(), kGrain)].push_back(entry); }
  /// Moves each condemned entry to the object that `follow` gives, or drops it for null.
  void update(std::span<const Span> condemned, FunctionRef<Ref(Finalizable)> follow);

  CourteousMutex& tables_;
  const RootBarrier& barrier_;
  /// By where the objects lie, so that a collection visits only those that it condemns.
  std::map<Address, std::vector<Finalizable>> finalizable_;
  std::map<std::uint64_t, Queue> queues_;
  std::uint64_t queues_opened_ = 0;
  // What has passed: all of the earlier queues, and so many at the back of this one.
  std::uint64_t passing_queue_ = 0;
  std::size_t passed_ = 0;
};

}  // namespace gclab::detail
