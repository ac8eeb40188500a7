// What all collectors of a LineHeap do alike: allocation, and the order in which they try harder.
//
//   1. A young collection, if the collector has one to offer.
//   2. A full one.
//   3. Full ones that use all the room there is to defragment, for as long as they gain any.
//   4. The same without sparing soft references.
#pragma once

#include <gclab/collectors/toolkit/lines/hole_cursor.hpp>
#include <gclab/collectors/toolkit/lines/run_walk.hpp>
#include <gclab/core/plugin/collector.hpp>

namespace gclab {

/// Results take the objects that a full collection traced for the live ones. So its other traces, which
/// `work` runs, add none. Call Workers::end() before this, and at the end of `work`.
GCLAB_API void without_counting_objects(CollectionScope& collection, FunctionRef<void()> work);

/// Each mutator bumps through holes of its own, which are its TLABs.
class GCLAB_API LineMutator : public MutatorPart {
 public:
  LineMutator(LineHeap& heap, Counter& overflowed) : heap_{heap}, overflowed_{overflowed} {}

  Span allocate(Collector& collector, const Allocation& request) override;
  void flush() override { cursor_.reset(); }

 private:
  Span claim(const Allocation& request);

  LineHeap& heap_;
  HoleCursor cursor_{heap_, Claimant::kMutator};
  Counter& overflowed_;
};

class GCLAB_API LineCollector : public Collector {
 public:
  std::unique_ptr<MutatorPart> attach() override { return std::make_unique<LineMutator>(heap_, overflowed_); }
  HeapUsage usage() const final { return heap_.usage(has_nursery_); }
  std::optional<HeapUsage> sample_usage() const final { return usage(); }
  bool holds(Ref object) const override;
  Span allocate(const Allocation& request) final;
  Span collect(Pause& pause, const Allocation& pending) final;
  void find_objects(std::span<const Address> words, std::span<Ref> objects) override;

 protected:
  LineCollector(HeapContext& context, const LineHeap::Sizing& sizing, bool has_nursery);

  bool has_nursery() const { return has_nursery_; }
  /// Sets what the mutators may take. Call it in the constructor, and at the end of each collection.
  void allow(double survival, Bytes most = Bytes{SIZE_MAX});
  /// The blocks that the coming trace should evacuate, which are none unless the flag or the heap's state
  /// asks.
  std::vector<Address> condemn(const Pause& pause, Claimant claimant, std::optional<Bytes> for_later = {});

  HeapContext& context_;
  LineHeap heap_;
  Workers workers_{context_};
  const LineFlags& line_flags_ = context_.flags.get<LineFlags>();
  Counter& overflowed_ = context_.metrics.counter("overflow_allocated", "bytes");

 private:
  /// False if it ran none, and a full one must.
  virtual bool collect_young(Pause& pause, Bytes pending) = 0;
  virtual void collect_full(Pause& pause, Claimant claimant) = 0;
  /// As find_in_runs(), for the objects in blocks that have survived a collection. Workers call it at once.
  virtual void find_old_objects(std::span<const Address> words, std::span<Ref> objects) const = 0;

  Span defragment_for(Pause& pause, const Allocation& pending);

  bool has_nursery_;
  Counter& defragmentations_ = context_.metrics.counter("defragmentations");
};

}  // namespace gclab
