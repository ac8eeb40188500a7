// Reads a graph back from a heap and sums it up in one number.
//
// Invariant: an object is known by its rank in a breadth-first walk, never by its address. So the checksum
// covers which slot holds which object, and every byte of data, but not where a collector put them.
#pragma once

#include <cstdint>
#include <span>

#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

/// Of what the roots reach.
struct GraphSummary {
  std::uint64_t checksum = 0;
  std::uint64_t objects = 0;
  std::uint64_t references = 0;  ///< Slots that are not null.
  Bytes bytes;                   ///< The one figure that depends on reference width and alignment.
};

/// Crosses no safepoint. It borrows at most 8 bytes an object and half the size of the spaces in use.
GraphSummary summarize_graph(const ObjectAccess& heap, std::span<const Ref> roots);

}  // namespace gclab::bench::hprof
