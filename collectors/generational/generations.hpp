// The classic heap, and the two steps that its young and old parts are built from.
//
//   | old ->              | eden | survivor | survivor |
//
// Old lies below young, so "is it young?" is one comparison, null included.
#pragma once

#include <gclab/collectors/generational/generation_flags.hpp>
#include <gclab/collectors/generational/young_spaces.hpp>
#include <gclab/collectors/kernels/evacuate.hpp>
#include <gclab/collectors/kernels/mark_compact.hpp>
#include <gclab/core/api.hpp>
#include <gclab/core/collector.hpp>

namespace gclab {

class GCLAB_API Generations {
 public:
  /// What sets one young collector's copying apart from another's.
  struct Scavenge {
    unsigned tenuring_threshold;
    Bytes survivor_buffer = 32_KiB;
    Bytes promotion_buffer = 8_KiB;
    std::size_t cards_per_task = 128;
    Staff staff = Staff::kAll;
  };

  explicit Generations(HeapContext& heap);

  HeapContext& heap() { return heap_; }
  const HeapContext& heap() const { return heap_; }
  const GenerationFlags& flags() const { return heap_.flags.get<GenerationFlags>(); }
  unsigned worker_count() const { return workers_.active(); }
  Workers& workers() { return workers_; }
  const LiveMap& live() const { return mark_compact_.live(); }
  OldSpace& old() { return old_; }
  const OldSpace& old() const { return old_; }
  YoungSpaces& young() { return young_; }
  HeapUsage usage() const;

  /// Empties eden and swaps the survivors. If promotion fails it frees nothing, and compact() must follow.
  Evacuated scavenge(CollectionScope& collection, const Scavenge& settings);
  /// What the last scavenge added to the old generation.
  Bytes promoted() const { return promoted_; }
  void compact(CollectionScope& collection, Staff staff, Overflow overflow,
               FunctionRef<std::size_t(const Liveness&)> dense_prefix);

 private:
  HeapContext& heap_;
  // The side tables come first, so that they commit nothing for the gap between the generations.
  MarkCompact mark_compact_;
  OldSpace old_;
  YoungSpaces young_;
  Workers workers_;
  Bytes promoted_;
};

}  // namespace gclab
