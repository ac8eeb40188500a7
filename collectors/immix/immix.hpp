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
  /// Under GCConservativeRoots: what has survived, and no trace of the whole heap has found dead since.
  const LiveMap* survivors() const { return survivors_ ? &*survivors_ : nullptr; }

 private:
  void find_old_objects(std::span<const Address> words, std::span<Ref> objects) const final {
    find_in_runs(*survivors_, words, objects);
  }
  void trace_and_sweep(CollectionScope& collection, Claimant claimant);
  bool is_worth_tracing_again() const;

  std::optional<LiveMap> survivors_ = heap_.fresh() ? std::optional{LiveMap{context_.memory}} : std::nullopt;
  Counter& marked_ = context_.metrics.counter("marked", "bytes");
  Counter& marked_lines_ = context_.metrics.counter("marked_lines", "bytes");
  Counter& evacuated_ = context_.metrics.counter("evacuated", "bytes");
};

}  // namespace gclab::immix
