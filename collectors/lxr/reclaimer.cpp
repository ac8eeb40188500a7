#include "reclaimer.hpp"

namespace gclab::lxr {
namespace {

constexpr std::size_t kAhead = 16;
constexpr Bytes kSlice = 4_KiB;
/// Fewer are not worth waking a worker for.
constexpr std::size_t kFewPackets = 4;

/// Each active worker runs `work(bool alone)`, or else this thread does.
void on_workers(Workers& workers, const char* name, std::size_t packets, FunctionRef<void(bool alone)> work) {
  if (packets == 0) return;
  const bool alone = packets <= kFewPackets || workers.active() == 1;
  workers.for_each({name, alone ? Staff::kOne : Staff::kAll}, alone ? 1 : workers.active(),
                   [&](Worker&, std::size_t) { work(alone); });
}

}  // namespace

/// One worker's part. It takes a packet at a time, so that the misses on its counts overlap, and then those
/// on the objects that died.
template <class Codec, bool kTracing>
class Reclaimer::Decrementer {
 public:
  Decrementer(Reclaimer& reclaimer, const Codec& codec, bool alone)
      : reclaimer_{reclaimer}, codec_{codec}, alone_{alone} {}

  void run(FunctionRef<bool()> must_yield) {
    Packets<Ref>::Packet packet;
    std::size_t asked_at = 0;
    while (next(packet)) {
      decrement(packet);
      // A dead list comes one object to a packet.
      if (decrements_ - asked_at < kDecrementsBetweenAsking) continue;
      asked_at = decrements_;
      if (must_yield()) break;
    }
    children_.flush();
    greys_.flush();
    postponed_.flush();
    reclaimer_.decrements_.add(decrements_);
    reclaimer_.freed_.add(freed_);
  }

 private:
  using Slot = typename Codec::Slot;
  static constexpr std::size_t kDecrementsBetweenAsking = 256;

  bool next(Packets<Ref>::Packet& packet) {
    for (children_.take(packet); packet.empty() && !parts_.decrements.take(packet); children_.take(packet)) {
      if (!reclaimer_.dead_slots_.take(slice_)) return false;
      take_children(slice_.front());
    }
    return true;
  }

  /// Moves the dead to the front as it goes.
  void decrement(std::span<Ref> objects) {
    std::size_t dead = 0;
    for (std::size_t index = 0; index < objects.size(); ++index) {
      if (index + kAhead < objects.size()) {
        counts_.prefetch(objects[index + kAhead]);
        if (kTracing) marks_.prefetch(objects[index + kAhead]);
      }
      const Ref object = objects[index];
      const unsigned count = counts_.decrement(object, alone_);
      GCLAB_ASSERT(count != 0, "a decrement of an object that has no count");
      if (kTracing && count != 1 && !marks_.is_marked(object)) greys_.add(object);
      objects[dead] = object;
      dead += static_cast<std::size_t>(count == 1);
    }
    decrements_ += objects.size();
    for (std::size_t index = 0; index < dead; ++index) {
      if (index + kAhead < dead) prefetch(objects[index + kAhead].address());
      release(objects[index]);
    }
  }

  void release(Ref object) {
    const Header header = header_of(object).without_hash();
    if (kTracing) marks_.try_mark(object, header, header.size(), alone_);
    if (!header.is_plain() || parts_.heap.is_large(object)) [[unlikely]]
      return release_irregular(object, header);
    free(object, header.plain_size());
    for (const Slot slot : std::span{first_slot<Codec>(object), header.plain_references()}) add_child(slot);
  }

  /// The trace comes back to an array for its slices, and to a reference object for its referent. So while
  /// one is under way, these are only emptied.
  [[gnu::noinline]] void release_irregular(Ref object, Header header) {
    if (kTracing) {
      counts_.increment(object, alone_);
      postponed_.add(object);
    } else {
      free(object, header.size());
    }
    const Span slots = slot_span<Codec>(object, header);
    if (slots.size() <= kSlice) return take_children(slots);
    for (Address start = slots.start; start < slots.end; start += kSlice)
      reclaimer_.dead_slots_.add({{start, std::min(start + kSlice, slots.end)}});
  }

  void free(Ref object, Bytes size) {
    ++freed_;
    reclaimer_.sweeper_.note_death(object, size, alone_);
  }

  void take_children(Span slots) {
    for (Slot& slot : std::span{slots.start.as<Slot>(), slots.end.as<Slot>()})
      add_child(kTracing ? std::exchange(slot, 0) : slot);
  }
  void add_child(Slot value) {
    if (codec_.without_immediate(value) != 0) children_.add(codec_.decode_non_null(value));
  }

  Reclaimer& reclaimer_;
  Parts& parts_ = reclaimer_.parts_;
  Counts counts_ = parts_.counts;
  LiveMap marks_ = parts_.heap.marks();
  Codec codec_;
  bool alone_;
  Packets<Ref>::Writer children_{parts_.decrements};
  Packets<Ref>::Writer greys_{parts_.greys};
  Packets<Ref>::Writer postponed_{parts_.postponed};
  Packets<Span>::Packet slice_;
  std::size_t decrements_ = 0;
  std::size_t freed_ = 0;
};

void Reclaimer::begin(bool feeds_trace) {
  if (!feeds_trace) {
    for (auto& packet : parts_.postponed.take_all()) parts_.decrements.add(std::move(packet));
  }
  feeds_trace_ = feeds_trace;
  has_work_ = true;
}

void Reclaimer::increment(bool alone, FunctionRef<bool()> must_yield) {
  const Counts counts = parts_.counts;
  for (Packets<Ref>::Packet objects; parts_.increments.take(objects);) {
    std::size_t stuck = 0;
    for (std::size_t index = 0; index < objects.size(); ++index) {
      if (index + kAhead < objects.size()) counts.prefetch(objects[index + kAhead]);
      stuck += static_cast<std::size_t>(counts.increment(objects[index], alone) == Counts::kStuck - 1);
    }
    increments_.add(objects.size());
    stuck_.add(stuck);
    if (must_yield()) return;
  }
}

bool Reclaimer::count(Workers& workers, FunctionRef<bool()> must_yield) {
  on_workers(workers, "increment", parts_.increments.count(),
             [&](bool alone) { increment(alone, must_yield); });
  if (parts_.increments.count() != 0) return false;
  const auto packets = [this] { return parts_.decrements.count() + dead_slots_.count(); };
  on_workers(workers, "decrement", packets(), [&](bool alone) {
    // One death may free a large structure, which is then worth sharing.
    const auto should_stop = [&] {
      return must_yield() || (alone && workers.active() > 1 && packets() > kFewPackets);
    };
    parts_.context.memory.format().visit([&]<class Codec>(const Codec& codec) {
      feeds_trace_ ? Decrementer<Codec, true>{*this, codec, alone}.run(should_stop)
                   : Decrementer<Codec, false>{*this, codec, alone}.run(should_stop);
    });
  });
  return packets() == 0;
}

bool Reclaimer::step(Workers& workers, FunctionRef<bool()> must_yield) {
  if (has_work_ && count(workers, must_yield) && sweeper_.step(workers, must_yield)) {
    has_work_ = false;
    dead_slots_.shrink_to(0);
  }
  return !has_work_;
}

void Reclaimer::finish() {
  while (!step(parts_.workers, [] { return false; })) continue;
}

void Reclaimer::finish_counting() {
  while (!count(parts_.workers, [] { return false; })) continue;
}

}  // namespace gclab::lxr
