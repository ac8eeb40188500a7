// Reads a graph back from a heap and sums it up in one number.
//
// Invariant: an object is known by its rank in a breadth-first walk, never by its address. So the checksum
// covers which slot holds which object, and every byte of data, but not where a collector put them.
#pragma once

#include <cstdint>
#include <span>

#include <gclab/gclab.hpp>

namespace gclab::bench::hprof {

/// Of what a collection keeps: all that the roots reach through slots and through soft and final referents.
struct GraphSummary {
  /// Of what is strongly reachable, which no collector, heap size or pause changes.
  std::uint64_t checksum = 0;
  std::uint64_t checksum_of_rest = 0;
  std::uint64_t objects = 0;     ///< The dump's own, as are the bytes.
  std::uint64_t references = 0;  ///< Slots and referents that name one of them.
  Bytes bytes;                   ///< The one figure that depends on reference width and alignment.
  std::uint64_t proxies = 0;
  bool lost_soft_referents = false;

  /// Whether collections may have made this of `before`.
  bool follows_from(const GraphSummary& before) const {
    return checksum == before.checksum &&
           (lost_soft_referents || checksum_of_rest == before.checksum_of_rest);
  }
};

/// Crosses no safepoint. It borrows at most 8 bytes an object and half the size of the spaces in use.
GraphSummary summarize_graph(Mutator& mutator, std::span<const Ref> roots);

}  // namespace gclab::bench::hprof
