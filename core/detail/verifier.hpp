// Checks a stopped heap with code that shares nothing with the collectors but the object layout:
//
// - every space is objects from bottom to top, and no header is left in a collector's state;
// - every root, and every slot of a reachable object, holds null or the start of an object;
// - no such slot that leads from the old generation to the young one lies on a clean card, and a
//   collector that has remembered sets finds in them what they should hold;
// - at the end of concurrent marking, every reachable object is marked.
#pragma once

#include <optional>
#include <stdexcept>

#include <gclab/core/barrier.hpp>
#include <gclab/core/codec.hpp>
#include <gclab/core/events.hpp>
#include <gclab/core/function_ref.hpp>
#include <gclab/core/root_set.hpp>

namespace gclab::detail {

/// Names the object at fault.
class HeapFault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct StoppedHeap {
  HeapUsage usage;
  std::vector<Span> runs;  ///< Of objects.
  ReferenceFormat format;
  Barrier barrier;
  RootSet roots;
  RootSet queued;  ///< In reference queues, which a collection adds to.
  std::optional<FunctionRef<bool(Ref)>> is_marked;
  FunctionRef<bool(Address slot, Ref target)> is_remembered;
};

/// Throws HeapFault. Returns a hash of the shape and contents of all that `roots` reach strongly. It
/// depends on no address, so no collection may change it.
std::uint64_t verify_heap(const StoppedHeap& heap);

}  // namespace gclab::detail
