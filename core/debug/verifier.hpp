// Checks a stopped heap with code that shares nothing with the collectors but the object layout:
//
// - if the heap can be walked, every space is objects from bottom to top;
// - every root, and every slot of a reachable object, holds null, an immediate or an object that the
//   collector knows of;
// - no header is left in a collector's state, but a slot may lead to a forwarded one through a load barrier;
// - no such slot that leads from the old generation to the young one lies on a clean card, and a
//   collector that has remembered sets finds in them what they should hold;
// - at the end of concurrent marking, every reachable object is marked.
#pragma once

#include <optional>
#include <stdexcept>

#include <gclab/core/plugin/collector.hpp>

namespace gclab::detail {

/// Names the object at fault.
class HeapFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct StoppedHeap {
  const Collector& collector;
  const HeapMemory& memory;
  HeapUsage usage;
  std::optional<std::vector<Span>> runs;  ///< Of objects. Null if the heap cannot be walked.
  RootSet roots;
  RootSet queued;  ///< In reference queues, which a collection adds to.
  std::optional<FunctionRef<bool(Ref)>> is_marked{};
  bool is_mid_cycle = false;  ///< Headers may be kept or watched.
};

struct Verified {
  /// Of the shape and contents of all that the roots reach strongly. It depends on no address, so no
  /// collection may change it.
  std::uint64_t hash;
  std::vector<Span> objects;  ///< The reachable ones, if the heap cannot be walked.
};

/// Throws HeapFault.
Verified verify_heap(const StoppedHeap& heap);

}  // namespace gclab::detail
