#include <gclab/collectors/cms/tracer.hpp>
#include <gclab/collectors/kernels/detail/condemned_range.hpp>
#include <gclab/collectors/kernels/detail/drain.hpp>
#include <gclab/collectors/kernels/detail/marker.hpp>
#include <gclab/core/detail/reference_object.hpp>

namespace gclab::cms {
namespace {

using KeepsSoftReference = std::function<bool(std::uint64_t last_use_ms)>;

template <class Codec>
class TracerFor final : public Tracer {
 public:
  using Slot = typename Codec::Slot;

  /// `pacer` is null in a pause.
  TracerFor(const Codec& codec, Cycle& cycle, Workers& workers, const Pacer* pacer,
            KeepsSoftReference keeps_soft)
      : Tracer{cycle}, codec_{codec}, cycle_{cycle}, pacer_{pacer}, keeps_soft_{std::move(keeps_soft)} {
    const Scope scope{{codec, old_}, pacer == nullptr, *this};
    hands_.reserve(workers.active());
    for (unsigned index = 0; index < workers.active(); ++index)
      hands_.push_back({{codec, old_.start, live_, scope, workers[index]}, *this});
  }

  void scan_holders(Worker& worker, Span objects) override {
    Hand& hand = hands_[worker.index()];
    // Many young objects may share one old one, and nothing is marked until the queue is drained.
    hand.recent.resize(kRecentTargets);
    for (Address at = objects.start; at < objects.end;) {
      const Header header = header_of(Ref::at(at));
      __builtin_prefetch((at + kWalkAhead).as<void>());
      for (Slot& slot : slots_of<Codec>(Ref::at(at), header)) {
        const Address target = codec_.decode(slot).address();
        if (old_.contains(target) &&
            std::exchange(hand.recent[target.bits / kWord.count % kRecentTargets], slot) != slot)
          hand.queue_unmarked({&slot, 1});
      }
      at += header.size();
    }
  }

  std::size_t rescan(Worker& worker, Span stripe) override {
    std::vector<Address>& cards = hands_[worker.index()].cards;
    cards.clear();
    cycle_.mod_union.take(cycle_.old.cards(), stripe, cards);
    const Space& space = cycle_.space_at(stripe.start).space();
    Address block = space.bottom();
    for (std::size_t index = 0; index < cards.size(); ++index) {
      if (index + kCardsAhead < cards.size()) prefetch_card(cards[index + kCardsAhead]);
      const Span card{cards[index], std::min(cards[index] + kCardSize, space.top())};
      if (card.start < card.end) block = rescan_card(worker, card, block);
    }
    return cards.size();
  }

  void drain(Worker& worker) override {
    if (!yielding_.load(std::memory_order_relaxed)) detail::drain_depth_first(worker, hands_[worker.index()]);
    if (pacer_ != nullptr) cycle_.grey.take_over(worker.queue());
  }

  void drain_grey(Worker& worker) override {
    while (cycle_.grey.hand_out(worker.queue())) {
      drain(worker);
      if (must_yield()) return;
    }
  }

  void decide_with(ReferenceProcessor& references) override { references_ = &references; }
  void decide(Worker& worker, Ref reference) override {
    if (!discover(worker, reference))
      hands_[worker.index()].queue_unmarked({first_slot<Codec>(reference), detail::kReferenceObjectSlots});
  }

  void flush() override {
    for (Hand& hand : hands_) {
      hand.finish();
      cycle_.undecided.insert(cycle_.undecided.end(), hand.undecided.begin(), hand.undecided.end());
      hand.undecided.clear();
    }
  }

 private:
  static constexpr Bytes kWalkAhead = 1_KiB;
  static constexpr std::size_t kCardsAhead = 2;
  static constexpr std::size_t kRecentTargets = 4093;  ///< A prime, so that evenly spaced objects spread out.

  struct Scope {
    /// Acquire, paired with a mutator's store: an object that is found is also found initialised.
    static Slot load(Slot& slot) { return std::atomic_ref{slot}.load(std::memory_order_acquire); }
    bool covers(Slot value) const { return old.contains(value); }
    /// Mutators mark what they allocate in the old generation.
    bool alone(const Worker& worker) const { return in_pause && worker.alone(); }
    bool discover(Worker& worker, Ref reference) const { return tracer.discover(worker, reference); }
    void note_reached(Worker& worker, Ref key) const { tracer.references_->note_reached(worker, key); }

    detail::CondemnedRange<Codec> old;
    bool in_pause;
    TracerFor& tracer;
  };

  /// One worker's.
  struct Hand : detail::Marker<Codec, Scope> {
    bool must_stop() { return tracer.must_yield(); }

    TracerFor& tracer;
    std::vector<Ref> undecided;
    std::vector<Address> cards;
    std::vector<Slot> recent;
  };

  /// Once true for one worker, it is for all. Relaxed: the others only stop a little later.
  bool must_yield() {
    if (pacer_ == nullptr || !pacer_->must_yield()) return false;
    yielding_.store(true, std::memory_order_relaxed);
    return true;
  }

  bool discover(Worker& worker, Ref reference) {
    if (references_ != nullptr) return references_->discover(worker, reference);
    // A young referent is live for this cycle, wherever it is promoted to.
    const Ref referent = codec_.decode(Scope::load(first_slot<Codec>(reference)[detail::kReferentSlot]));
    if (!old_.contains(referent.address()) || live_.is_marked(referent)) return false;
    const std::atomic_ref last_use_ms{detail::reference_data(reference, Bytes{sizeof(Slot)}).last_use_ms};
    if (header_of(reference).kind() == Kind::kSoft &&
        keeps_soft_(last_use_ms.load(std::memory_order_relaxed)))
      return false;
    hands_[worker.index()].undecided.push_back(reference);
    return true;
  }

  void prefetch_card(Address card) const {
    for (Bytes line; line <= kCardSize; line += 64_B) __builtin_prefetch((card + line - 64_B).as<void>());
    live_.prefetch(Ref::at(card));
    cycle_.old.starts().prefetch(card);
  }

  /// Walks from `block`, or from a nearer one, and returns the last that touches the card.
  Address rescan_card(Worker& worker, Span card, Address block) {
    if (block + kCardSize < card.start)
      block = std::max(block, cycle_.old.starts().object_before(card.start).address());
    while (true) {
      const Ref object = Ref::at(block);
      // Acquire, paired with allocation, which may be turning this filler into an object of the same size.
      const Header header{atomic_header(object).load(std::memory_order_acquire)};
      const Address end = block + header.size();
      if (end > card.start && live_.is_marked(object)) rescan_object(worker, object, header, card);
      if (end >= card.end) return block;
      block = end;
    }
  }

  void rescan_object(Worker& worker, Ref object, Header header, Span card) {
    if (header.is_reference_object()) return decide(worker, object);
    const std::span<Slot> slots = slots_of<Codec>(object, header);
    Slot* const first = std::max(slots.data(), card.start.as<Slot>());
    Slot* const last = std::min(slots.data() + slots.size(), card.end.as<Slot>());
    if (first < last) hands_[worker.index()].queue_unmarked({first, last});
  }

  Codec codec_;
  Cycle& cycle_;
  const Pacer* pacer_;
  KeepsSoftReference keeps_soft_;
  ReferenceProcessor* references_ = nullptr;
  std::atomic<bool> yielding_{false};
  std::vector<Hand> hands_;
};

std::unique_ptr<Tracer> make_tracer(Cycle& cycle, Workers& workers, const Pacer* pacer,
                                    KeepsSoftReference keeps_soft) {
  return cycle.generations.heap().memory.format().visit(
      [&]<class Codec>(const Codec& codec) -> std::unique_ptr<Tracer> {
        return std::make_unique<TracerFor<Codec>>(codec, cycle, workers, pacer, std::move(keeps_soft));
      });
}

}  // namespace

std::unique_ptr<Tracer> Tracer::in_pause(Cycle& cycle, const Pause& pause) {
  return make_tracer(cycle, cycle.generations.workers(), nullptr,
                     [&pause](std::uint64_t last_use_ms) { return pause.keeps_soft_reference(last_use_ms); });
}

std::unique_ptr<Tracer> Tracer::concurrent(Cycle& cycle, Workers& workers, const Pacer& pacer) {
  return make_tracer(cycle, workers, &pacer, [&pacer](std::uint64_t last_use_ms) {
    return pacer.background().keeps_soft_reference(last_use_ms);
  });
}

}  // namespace gclab::cms
