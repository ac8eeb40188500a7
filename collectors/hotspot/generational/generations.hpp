// The classic heap, and the two steps that its young and old parts are built from.
//
//   | shared ro | shared rw | permanent -> | old ->           | eden ->   | survivor | survivor |
//
// The first three may be absent. All else lies below young, so "is it young?" is one comparison, null
// included, and one card table serves them all.
#pragma once

#include <gclab/collectors/hotspot/generational/generation_flags.hpp>
#include <gclab/collectors/hotspot/generational/young_spaces.hpp>
#include <gclab/collectors/hotspot/logs/vocabulary.hpp>
#include <gclab/collectors/toolkit/compact/mark_compact.hpp>
#include <gclab/collectors/toolkit/evacuate/evacuate.hpp>
#include <gclab/core/base/api.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab {

class GCLAB_API Generations {
 public:
  /// What sets one young collector's copying apart from another's.
  struct Scavenge {
    unsigned tenuring_threshold;
    bool threshold_is_negotiable = false;  ///< The adaptive policy, if it is on, replaces it.
    Bytes survivor_buffer = 32_KiB;
    Bytes promotion_buffer = 8_KiB;
    std::size_t cards_per_task = 128;
    Staff staff = Staff::kAll;
  };

  explicit Generations(HeapContext& heap);

  HeapContext& heap() { return heap_; }
  const HeapContext& heap() const { return heap_; }
  const GenerationFlags& flags() const { return heap_.flags.get<GenerationFlags>(); }
  Workers& workers() { return workers_; }
  const LiveMap& live() const { return mark_compact_.live(); }
  OldSpace& old() { return old_; }
  const OldSpace& old() const { return old_; }
  /// Its reservation is empty outside the jdk7 dialect.
  OldSpace& permanent() { return permanent_; }
  YoungSpaces& young() { return young_; }
  HeapUsage usage() const;

  /// Empties eden and swaps the survivors. If promotion fails it frees nothing, and compact() must follow.
  Evacuated scavenge(CollectionScope& collection, const Scavenge& settings);
  /// From now on `source` hands out the room in the to-space.
  void delegate_survivors_to(Promoter& source) { survivor_source_ = &source; }
  /// What the last scavenge added to the old generation.
  Bytes promoted() const { return promoted_; }
  /// The one that it went by.
  unsigned tenuring_threshold() const { return threshold_; }

  /// Marks and compacts the whole heap. `dense_prefix` says how many old regions stay where they are.
  void compact(CollectionScope& collection, Staff staff, Overflow overflow,
               FunctionRef<std::size_t(const Liveness&)> dense_prefix);
  /// What the last one left in the young generation, in short runs of whole objects.
  const std::vector<Span>& left_young() const { return left_young_; }
  /// So far. A full collection that adds none has swept.
  std::uint64_t compactions() const { return compactions_; }

 private:
  friend class Ergonomics;

  bool survivors_overflowed() const { return overflowed_; }
  bool threshold_was_negotiable() const { return negotiable_; }
  void propose_tenuring_threshold(unsigned threshold) { proposed_threshold_ = threshold; }

  HeapContext& heap_;
  // The side tables come first, so that they commit nothing for the gap between the generations.
  MarkCompact mark_compact_;
  OldSpace old_;
  OldSpace permanent_;
  YoungSpaces young_;
  Workers workers_;
  Promoter* survivor_source_ = nullptr;
  std::vector<Span> left_young_;
  Bytes promoted_;
  unsigned threshold_ = 0;
  std::uint64_t compactions_ = 0;
  bool overflowed_ = false;
  bool negotiable_ = false;
  std::optional<unsigned> proposed_threshold_;
};

}  // namespace gclab
