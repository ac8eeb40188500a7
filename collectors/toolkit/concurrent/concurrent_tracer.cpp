#include <gclab/collectors/toolkit/concurrent/concurrent_tracer.hpp>
#include <gclab/collectors/toolkit/mark/marker.hpp>
#include <gclab/collectors/toolkit/tables/card_walk.hpp>
#include <gclab/collectors/toolkit/trace/condemned_range.hpp>
#include <gclab/collectors/toolkit/trace/depth_first.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/core/object/reference_object.hpp>
#include <gclab/core/plugin/heap_context.hpp>

namespace gclab {
namespace {

using KeepsSoftReference = std::function<bool(std::uint64_t last_use_ms)>;

template <class Codec>
class TracerFor final : public ConcurrentTracer {
 public:
  using Slot = typename Codec::Slot;

  /// `pacer` is null in a pause.
  TracerFor(const Codec& codec, const HeapContext& heap, Marking& marking, Workers& workers,
            const Pacer* pacer, KeepsSoftReference keeps_soft)
      : ConcurrentTracer{marking, workers},
        codec_{codec},
        instructions_{heap.flags},
        pacer_{pacer},
        keeps_soft_{std::move(keeps_soft)} {
    const Marking::Scope& marked = marking.scope();
    const Scope scope{.codec = codec,
                      .range = {codec, marked.range},
                      .zones = marked.zones,
                      .lines = marked.lines,
                      .regions = marked.regions,
                      .covered = marked.covered,
                      .foreign = marked.foreign,
                      .skipped = marked.lines ? &live_ : marked.stronger,
                      .mutators_mark = pacer != nullptr && marked.mutators_mark,
                      .tracer = *this};
    markers_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index)
      markers_.push_back({{codec, marked.range.start, live_, scope, workers[index]}, *this});
  }

  void scan_holders(Worker& worker, ObjectStripe stripe) override {
    WorkerMarker& marker = markers_[worker.index()];
    // Many young objects may share one old one, and nothing is marked until the queue is drained.
    marker.recent.resize(kRecentTargets);
    stripe.for_each_holder<Codec>([&](std::span<Slot> slots) {
      for (Slot& slot : slots) {
        Slot value = Scope::load(slot);
        const Ref target = codec_.decode(value);
        if (marking_.covers(target) &&
            std::exchange(marker.recent[target.address().bits / kWord.count % kRecentTargets], value) !=
                value)
          marker.queue_slots({&value, 1});
      }
    });
  }

  void rescan(Worker& worker, std::span<const Address> cards, Span objects,
              const ObjectStarts& starts) override {
    CardWalk walk{objects, starts};
    for (std::size_t index = 0; index < cards.size(); ++index) {
      if (index + kCardsAhead < cards.size()) prefetch_card(cards[index + kCardsAhead], starts);
      walk.visit(cards[index], [&](Ref object, Header header) {
        if (!live_.is_marked(object)) return;
        if (header.is_reference_object()) return decide(worker, object);
        markers_[worker.index()].queue_slots(
            slots_within<Codec>(Span::of(cards[index], kCardSize), object, header));
      });
    }
  }

  void drain(Worker& worker) override {
    WorkerMarker& marker = markers_[worker.index()];
    if (!yielding_.load(std::memory_order_relaxed))
      instructions_.run([&] { detail::drain_depth_first(worker, marker, instructions_); });
    if (pacer_ != nullptr) marking_.put_aside(worker);
  }

 private:
  static constexpr std::size_t kCardsAhead = 2;
  static constexpr std::size_t kRecentTargets = 4093;  ///< A prime, so that evenly spaced objects spread out.

  struct Scope {
    static Slot load(Slot& slot) { return load_slot(slot); }
    bool follows(Worker& worker, Slot* slot, Slot value) const {
      if (!range.contains(value)) return false;
      const Ref target = codec.decode_non_null(value);
      if (regions) {
        const RegionMap::Traits traits = regions.traits(target.address());
        if ((traits & foreign) != 0) [[unlikely]]
          tracer.hand_over(worker, target);
        return (traits & covered) != 0;
      }
      if (!lines) return !zones || zones.is(target.address(), Zones::kInSnapshot);
      const Line line = lines.at(target.address());
      if (line == Line::kCondemned) [[unlikely]]
        tracer.marking_.scope().remember(worker, Address::of(slot), target);
      return line != Line::kYoung;
    }
    bool is_stale(Ref object) const { return skipped != nullptr && skipped->is_marked(object); }
    bool alone(const Worker& worker, Address /*at*/) const { return !mutators_mark && worker.alone(); }
    bool discover(Worker& worker, Ref reference) const { return tracer.discover(worker, reference); }
    void note_reached(Worker& worker, Ref key) const {
      tracer.references_ != nullptr ? tracer.references_->note_reached(worker, key)
                                    : tracer.marking_.scope().note_reached(worker, key);
    }

    Codec codec;
    detail::CondemnedRange<Codec> range;
    Zones zones;
    LineTable lines;
    RegionMap regions;
    RegionMap::Traits covered;
    RegionMap::Traits foreign;
    const LiveMap* skipped;
    bool mutators_mark;
    TracerFor& tracer;
  };

  struct WorkerMarker : detail::Marker<Codec, Scope> {
    bool must_stop() { return tracer.must_yield(); }

    TracerFor& tracer;
    std::vector<Ref> undecided;
    std::vector<Slot> recent;
    std::vector<Ref> foreigners;
  };

  /// Once true for one worker, it is for all. Relaxed: the others only stop a little later.
  bool must_yield() override {
    if (pacer_ == nullptr || !pacer_->must_yield()) return false;
    yielding_.store(true, std::memory_order_relaxed);
    return true;
  }

  [[gnu::noinline]] void hand_over(Worker& worker, Ref object) {
    std::vector<Ref>& packet = markers_[worker.index()].foreigners;
    if (live_.is_marked(object) || (!packet.empty() && packet.back() == object)) return;
    packet.push_back(object);
    if (packet.size() == Packets<Ref>::kPacketSize)
      marking_.scope().foreign_log->add(std::exchange(packet, {}));
  }

  bool discover(Worker& worker, Ref reference) {
    if (references_ != nullptr) return references_->discover(worker, reference);
    // A young referent is live for this cycle, wherever it is promoted to.
    const Ref referent = codec_.decode(Scope::load(first_slot<Codec>(reference)[detail::kReferentSlot]));
    if (marking_.is_live(referent)) return false;
    const std::atomic_ref last_use_ms{detail::reference_data(reference, Bytes{sizeof(Slot)}).last_use_ms};
    if (header_of(reference).kind() == Kind::kSoft &&
        keeps_soft_(last_use_ms.load(std::memory_order_relaxed)))
      return false;
    markers_[worker.index()].undecided.push_back(reference);
    return true;
  }

  void prefetch_card(Address card, const ObjectStarts& starts) const {
    CardWalk::prefetch(card);
    live_.prefetch(Ref::at(card));
    starts.prefetch(card);
  }

  void decide(Worker& worker, Ref reference) override {
    if (!discover(worker, reference))
      markers_[worker.index()].queue_slots({first_slot<Codec>(reference), detail::kReferenceObjectSlots});
  }

  void hand_in(std::vector<Ref>& undecided) override {
    for (WorkerMarker& marker : markers_) {
      marker.finish();
      undecided.insert(undecided.end(), marker.undecided.begin(), marker.undecided.end());
      marker.undecided.clear();
      if (!marker.foreigners.empty()) marking_.scope().foreign_log->add(std::exchange(marker.foreigners, {}));
    }
  }

  Codec codec_;
  detail::Instructions instructions_;
  const LiveMap& live_ = marking_.scope().live;
  const Pacer* pacer_;
  KeepsSoftReference keeps_soft_;
  std::atomic<bool> yielding_{false};
  std::vector<WorkerMarker> markers_;
};

std::unique_ptr<ConcurrentTracer> make_tracer(const HeapContext& heap, Marking& marking, Workers& workers,
                                              const Pacer* pacer, KeepsSoftReference keeps_soft) {
  return marking.scope().format.visit([&]<class Codec>(
                                          const Codec& codec) -> std::unique_ptr<ConcurrentTracer> {
    return std::make_unique<TracerFor<Codec>>(codec, heap, marking, workers, pacer, std::move(keeps_soft));
  });
}

}  // namespace

std::unique_ptr<ConcurrentTracer> ConcurrentTracer::in_pause(Marking& marking, Workers& workers,
                                                             const Pause& pause) {
  return make_tracer(pause.heap(), marking, workers, nullptr,
                     [&pause](std::uint64_t last_use_ms) { return pause.keeps_soft_reference(last_use_ms); });
}

std::unique_ptr<ConcurrentTracer> ConcurrentTracer::concurrent(Marking& marking, Workers& workers,
                                                               const Pacer& pacer) {
  return make_tracer(
      pacer.background().heap(), marking, workers, &pacer,
      [&pacer](std::uint64_t last_use_ms) { return pacer.background().keeps_soft_reference(last_use_ms); });
}

void ConcurrentTracer::trace(Phase phase, std::size_t tasks, std::optional<Workers::TaskFunction> scan) {
  const auto run = [&](Worker& worker, std::size_t task) {
    if (task < tasks) {
      (*scan)(worker, task);
      return drain(worker);
    }
    while (marking_.grey_.hand_out(worker.queue())) {
      drain(worker);
      if (must_yield()) return;
    }
  };
  phase.overflow = ForcedPath::kMarkStackOverflow;
  workers_.trace(phase, tasks + (marking_.has_work() ? workers_.active() : 0), run,
                 [this](Worker& worker) { drain(worker); });
  flush();
}

void ConcurrentTracer::trace(Packets<Ref>& greys) {
  std::vector<Packets<Ref>::Packet> packets = greys.take_all();
  trace({"mark", Staff::kAll}, packets.size(), [&](Worker& worker, std::size_t index) {
    if (index > 0 && must_yield()) return greys.add(std::move(packets[index]));
    for (const Ref object : packets[index]) keep_alive(worker, object);
  });
}

void ConcurrentTracer::finish(Pause& pause, Staff staff) {
  std::vector<Ref> undecided = std::exchange(marking_.undecided_, {});
  std::ranges::sort(undecided, {}, &Ref::address);
  undecided.erase(std::unique(undecided.begin(), undecided.end()), undecided.end());

  ReferenceProcessor references{pause, workers_, staff, marking_.scope().range};
  references_ = &references;
  const Batches batches{undecided.size(), 256,
                        [&](Worker& worker, std::size_t index) { decide(worker, undecided[index]); }};
  trace({"discover", staff}, batches.count(), batches);
  references.process(*this);
  references_ = nullptr;
  flush();
  pause.update_weak_tables(marking_.scope().range, [this](Ref object) { return survivor(object); });
}

}  // namespace gclab
