// What one mutator's part of the heap should hold, kept outside the heap.
//
// Invariant: it has every object that the mutator may still meet, by any kind of reference or through its
// queue. So bytes() is never less than what a collector must keep.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <gclab/core/object/header.hpp>

namespace gclab::bench::conformance {

/// A place in the model. It is used again once its object has been pruned.
using Id = std::uint32_t;
inline constexpr Id kNull = 0;
/// Those between the two are immediates, whose places are never used again.
inline constexpr Id kFirstObject = 128;

constexpr bool is_object(Id id) { return id >= kFirstObject; }

/// A slot of `holder`. Without a holder it is a root, or the queue.
struct Edge {
  static constexpr std::uint32_t kQueue = UINT32_MAX;

  Id holder = kNull;
  std::uint32_t index = 0;

  friend bool operator==(Edge, Edge) = default;
};

struct Node {
  std::uint64_t number = 0;     ///< Counts the mutator's objects from 1. Zero in a free place.
  Header header;                ///< As allocated.
  std::vector<Id> links;        ///< One for each slot. A reference object has its target, and then its value.
  std::uint64_t pattern = 0;    ///< What its data is made from.
  std::uint32_t hash = 0;       ///< Zero until it is asked for.
  std::uint32_t last_seen = 0;  ///< The latest comparison that met it, or that it was made after.
  bool awaited = false;         ///< It goes on the queue when it is cleared or, if it is no reference, dies.
  bool was_unheld = false;      ///< Since it is awaited, a comparison has found nothing that keeps it alive.
  bool was_heard = false;       ///< The store filter passed `last_store`.
  Edge last_store;              ///< Of a reference to it, under a store filter.
  Address address;              ///< Where it was last met,
  std::uint64_t pauses = 0;     ///< and after how many pauses.

  bool is_reference() const { return header.is_reference_object(); }
  bool is_finalizable() const { return awaited && !is_reference(); }
};

/// An object as both sides know it. It is false if it is null or an immediate. Stale after the next
/// safepoint.
struct Object {
  Ref ref;
  Id id = kNull;

  explicit operator bool() const { return is_object(id); }
};

class Model {
 public:
  explicit Model(std::size_t root_count) : roots(root_count) {}

  Id add(Header header, std::size_t slots);
  /// Forgets what neither the roots nor an object that awaits finalization can reach.
  void prune();

  Node& operator[](Id id) { return nodes_[id]; }
  const Node& operator[](Id id) const { return nodes_[id]; }
  /// Every Id is below it.
  std::size_t id_limit() const { return nodes_.size(); }

  /// These two are exact after prune(), and grow with each add().
  Bytes bytes() const { return bytes_; }
  std::size_t objects() const { return nodes_.size() - kFirstObject - free_.size(); }

  /// Such as "#12 (record, tag 12, 40 bytes)".
  std::string describe(Id id) const;

  std::vector<Id> roots;
  /// What may come out of the queue, by identity hash. kNull is a reference object that has been pruned.
  std::unordered_map<std::uint32_t, Id> awaited;
  std::uint32_t comparisons = 0;
  std::vector<Span> extents;  ///< Of the objects that the latest comparison met, ascending.

 private:
  std::vector<bool> reachable() const;

  std::vector<Node> nodes_{kFirstObject};
  std::vector<Id> free_;
  std::uint64_t last_number_ = 0;
  Bytes bytes_;
};

/// Such as "record, tag 12, 40 bytes".
std::string describe(Header header);

}  // namespace gclab::bench::conformance
