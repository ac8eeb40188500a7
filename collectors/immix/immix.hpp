// Immix (Blackburn and McKinley, PLDI 2008), and its generational form. docs/reference/immix.md explains
// both.
//
//   1. Mutators bump through the holes of recyclable blocks, and then through free blocks.
//   2. When they may take no more, a pause condemns the sparsest blocks, if the heap is fragmented.
//   3. One trace copies the objects of those blocks while there is room, and marks all others in place.
//   4. The sweep reads the marks: a line without any is free, and so is a block without any.
#pragma once

#include <gclab/plugin.hpp>

namespace gclab::immix {

void add_to(Registry& registry, const std::string& name);
void add_sticky_to(Registry& registry, const std::string& name);

/// The full collection, which both forms have.
class WholeHeap : public LineCollector {
 protected:
  WholeHeap(HeapContext& context, bool has_nursery)
      : LineCollector{context, sizing::line_heap_sizing(context.flags), has_nursery} {}

  /// `prepare` runs first, in the same collection. The heap is resized after it.
  void collect_whole_heap(Pause& pause, Claimant claimant, FunctionRef<void(CollectionScope&)> prepare);

 private:
  void trace_and_sweep(CollectionScope& collection, Claimant claimant);
  bool is_worth_tracing_again() const;

  Counter& marked_ = context_.metrics.counter("marked", "bytes");
  Counter& marked_lines_ = context_.metrics.counter("marked_lines", "bytes");
  Counter& evacuated_ = context_.metrics.counter("evacuated", "bytes");
};

}  // namespace gclab::immix
