// What the heap knows about objects from the outside: identity hashes, registrations for finalization,
// and the reference queues.
#pragma once

#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include <gclab/core/function_ref.hpp>
#include <gclab/core/root_set.hpp>

namespace gclab::detail {

/// Gives an object's address after a collection, or null if it is dead.
using Survivor = FunctionRef<Ref(Ref)>;

/// Numbers keyed by object address. Entries that a collection leaves outside its condemned range settle,
/// and later collections that condemn no settled address skip them: young pauses do not grow with old.
class AddressTable {
 public:
  const std::uint64_t* find(Ref object) const;
  void add(Ref object, std::uint64_t value) { recent_.emplace(object.address().bits, value); }
  /// Calls `survivor(object, value)` for each entry in `condemned`, and rekeys or drops it.
  void sweep(Span condemned, FunctionRef<Ref(Ref, std::uint64_t)> survivor);

 private:
  using Entries = std::unordered_multimap<std::uintptr_t, std::uint64_t>;

  Entries recent_;
  Entries settled_;
  Span settled_hull_;
};

class WeakTables {
 public:
  struct Finalizable {
    Ref object;
    std::uint64_t queue;
  };

  /// A collection holds `tables` from start to end.
  explicit WeakTables(std::mutex& tables) : tables_{tables} {}

  // Outside collections.
  std::uint32_t identity_hash(Ref object);
  void add_finalizable(Ref object, std::uint64_t queue);
  std::uint64_t open_queue();
  void close_queue(std::uint64_t queue);
  Ref dequeue(std::uint64_t queue);

  // In a collection, on one thread.
  void list(RootSet& roots);
  /// Does nothing if the queue is closed.
  void enqueue(std::uint64_t queue, Ref object);
  /// Unregisters the dead objects, and returns those whose queue is still open.
  std::vector<Finalizable> take_dead_finalizable(Span condemned, Survivor survivor);
  /// A collection's last step: follows the objects that moved and forgets those that died.
  void sweep(Span condemned, Survivor survivor);

 private:
  struct Queue {
    std::vector<Ref> objects;
    std::size_t taken = 0;
  };

  std::mutex& tables_;
  AddressTable hashes_;
  AddressTable finalizable_;
  std::map<std::uint64_t, Queue> queues_;
  std::uint64_t queues_opened_ = 0;
  std::uint32_t hash_state_ = 0x2545f491;
};

}  // namespace gclab::detail
