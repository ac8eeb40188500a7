// Heaps of blocks and lines: how to fragment one.
#pragma once

#include <set>

#include <gclab/plugin.hpp>

#include "support/concurrent_heap.hpp"

namespace gclab::test {

inline const std::string kLineHeap = "-Xms16m -Xmx16m -XX:+ZapUnusedHeapArea ";
inline const std::string kUnverified = "-XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";

inline auto every_line_collector() {
  return testing::Values(kImmix, kStickyImmix + "-XX:-UseCompressedOops ", kLxr);
}

inline Bytes used(TestHeap& heap) { return heap.usage().young_used() + heap.usage().old_used(); }

/// An array of nodes whose values are their indices.
inline Ref new_nodes(TestHeap& heap, std::size_t count) {
  const Local nodes{heap.mutator(), heap.mutator().allocate_references(count)};
  for (std::size_t index = 0; index < count; ++index)
    heap.mutator().store(nodes, index, heap.new_node(static_cast<std::int64_t>(index)));
  return nodes.get();
}

/// Old nodes, of which one in `period` is left, as a trace has just found.
inline Ref new_sparse_nodes(TestHeap& heap, std::size_t count, std::size_t period) {
  const Local nodes{heap.mutator(), new_nodes(heap, count)};
  heap.collect_full();
  heap.thin(nodes, period);
  heap.collect_full();
  return nodes.get();
}

/// Those in which the array's objects start.
inline std::set<Address> grains_of(TestHeap& heap, Operand array, Bytes grain) {
  std::set<Address> grains;
  for (std::size_t index = 0; index < heap.mutator().reference_count(array); ++index) {
    if (const Ref object = heap.mutator().load(array, index))
      grains.insert(align_down(object.address(), grain));
  }
  return grains;
}

}  // namespace gclab::test
