// The young objects of a LineHeap, which lie wherever there was room. A young collection evacuates them from
// the roots and the SlotLog, and all that survive are old. Those that find no room stay, and keep their
// lines.
#pragma once

#include <gclab/collectors/toolkit/lines/line_collector.hpp>
#include <gclab/collectors/toolkit/lines/line_policy.hpp>
#include <gclab/collectors/toolkit/lines/slot_log.hpp>
#include <gclab/collectors/toolkit/trace/trace.hpp>
#include <gclab/core/base/decaying_average.hpp>

namespace gclab {

class Nursery {
 public:
  /// A mutator's part, behind SlotLog::filter().
  class Logger : public LineMutator {
   public:
    Logger(Nursery& nursery, Counter& overflowed)
        : LineMutator{nursery.heap_, overflowed}, nursery_{nursery}, log_{nursery.log_} {}

    Span allocate(Collector& collector, const Allocation& request) override {
      const bool must_pause = nursery_.has_long_log() && !request.collection_deferred;
      return must_pause ? Span{} : LineMutator::allocate(collector, request);
    }
    void before_store(Ref /*object*/, Address slot, Ref old_value, Ref /*new_value*/) override {
      log_.note(slot, old_value);
    }
    void flush() override {
      LineMutator::flush();
      log_.flush();
    }

   private:
    Nursery& nursery_;
    SlotLog::Writer log_;
  };

  Nursery(HeapContext& context, LineHeap& heap)
      : heap_{heap},
        log_{SlotLog::Bits{context.memory}},
        logged_slots_{context.metrics.counter("logged_slots")},
        allocated_{context.metrics.counter("young_allocated", "bytes")},
        copied_{context.metrics.counter("young_copied", "bytes")},
        kept_{context.metrics.counter("young_kept_in_place", "bytes")} {}

  SlotLog& log() { return log_; }
  const SlotLog& log() const { return log_; }

  /// The share of the young objects in blocks that will survive. It errs high.
  double survival() const { return survival_.count() == 0 ? 1 : std::min(survival_.padded(), 1.0); }

  /// The policy is a LinePolicy<Line::kYoung>. `note_change(Worker&, SlotLog::Entry, Ref value, bool
  /// is_young)` hears of each logged slot, before that is traced. `roots` are some more.
  template <class Policy, class NoteChange>
  void collect(CollectionScope& collection, Workers& workers, const Policy& policy, NoteChange note_change,
               std::span<Ref> roots = {}) {
    const HeapMemory& memory = heap_.context().memory;
    const Bytes allocated = heap_.census().young;
    std::vector<SlotLog::Packet> packets = log_.take_all();
    const auto push_slots = [&](Worker& worker, std::size_t index) {
      logged_slots_.add(packets[index].size());
      log_.rearm(std::move(packets[index]), [&, format = memory.format()](const SlotLog::Entry& entry) {
        const Ref value = format.read(entry.slot);
        const bool is_young = value && policy.fate_of(value) != Fate::kSkip;
        note_change(worker, entry, value, is_young);
        if (is_young) worker.push(entry.slot.bits);
      });
    };
    heap_.keep_pinned(collection.pause(), Line::kYoung);
    const Evacuated survivors = trace(collection, workers, policy,
                                      {.condemned = heap_.young_ranges(),
                                       .roots = roots,
                                       .slot_tasks = packets.size(),
                                       .push_slots = push_slots,
                                       .name = "evacuate",
                                       .failure = ForcedPath::kEvacuationFailure});
    const Bytes kept = survivors.young_in_place - heap_.sweep_young(workers);
    workers.end(collection);
    log_.shrink_to(longest_log());
    if (allocated != 0_B) survival_.add(real(survivors.copied + kept) / real(allocated));
    allocated_.add(allocated.count);
    copied_.add(survivors.copied.count);
    kept_.add(kept.count);
  }

 private:
  /// It lies outside the heap, so a long one brings the next pause forward.
  bool has_long_log() const { return log_.size() > longest_log(); }
  Bytes longest_log() const { return heap_.context().sizes.heap.maximum / 4; }

  LineHeap& heap_;
  SlotLog log_;
  DecayingAverage survival_{/*weight_percent=*/50, /*padding=*/2};
  Counter& logged_slots_;
  Counter& allocated_;
  Counter& copied_;
  Counter& kept_;
};

}  // namespace gclab
