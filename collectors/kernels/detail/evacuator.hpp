// One worker's part in an evacuation. Its tasks are slots that refer to condemned objects.
//
// Whoever swings an object's header to a forwarding address copies it, and nobody else does. The swap is
// relaxed: until the phase ends the others only store that address, and the deque publishes the copy to
// whoever steals one of its slots.
#pragma once

#include <cstring>

#include <gclab/collectors/kernels/detail/array_slice.hpp>
#include <gclab/collectors/kernels/detail/copy_buffer.hpp>
#include <gclab/collectors/kernels/detail/copy_census.hpp>
#include <gclab/collectors/kernels/evacuate.hpp>
#include <gclab/collectors/kernels/reference_processor.hpp>

namespace gclab::detail {

using WordPair [[gnu::vector_size(16)]] = std::uint64_t;

inline WordPair load_pair(Address at) {
  WordPair pair;
  std::memcpy(&pair, at.as<void>(), sizeof pair);
  return pair;
}
inline void store_pair(Address at, WordPair pair) { std::memcpy(at.as<void>(), &pair, sizeof pair); }

/// Copies all but the header, which other workers may still be trying to swap.
inline void copy_payload(Ref from, Ref to, Bytes size) {
  const auto copy = [&]<std::size_t kCount>(Bytes offset) {
    std::memcpy((to.address() + offset).as<void>(), (from.address() + offset).as<void>(), kCount);
  };
  // Overlapping moves take one branch for all the common sizes.
  if (size - 24_B <= 32_B) [[likely]] {
    const Bytes last = size - 16_B;
    const Bytes middle = std::min(24_B, last);
    // All loads first: one that follows a store to the same offset in another page would wait for it.
    const std::array pairs{load_pair(payload_of(from)), load_pair(from.address() + middle),
                           load_pair(from.address() + last)};
    store_pair(to.address() + last, pairs[2]);
    store_pair(to.address() + middle, pairs[1]);
    store_pair(payload_of(to), pairs[0]);
  } else if (size > 256_B) {
    std::memcpy(payload_of(to).as<void>(), payload_of(from).as<void>(), (size - kWord).count);
  } else if (size > 56_B) {
    for (Bytes offset = kWord; offset + 32_B < size; offset += 32_B) copy.operator()<32>(offset);
    copy.operator()<32>(size - 32_B);
  } else if (size > kWord) {
    copy.operator()<8>(kWord);
  }
}

struct Copying {
  Span hull;  ///< It encloses what is condemned.
  Barrier barrier = Barrier::none();
  const ObjectStarts* starts = nullptr;  ///< Null if nothing can be promoted.
  unsigned tenuring_threshold = Evacuation::kNeverTenure;
};

/// `Condemned` is one of condemned.hpp.
template <class Codec, class Condemned>
class alignas(64) Evacuator {
 public:
  using Slot = typename Codec::Slot;

  Evacuator(const Codec& codec, const Condemned& condemned, const Copying& copying,
            const CopyBuffers& buffers, ReferenceProcessor& references, Worker& worker)
      : codec_{codec},
        condemned_{condemned},
        barrier_{copying.barrier},
        threshold_{copying.tenuring_threshold},
        survivors_{buffers.survivors},
        promoted_{buffers.promoted},
        hull_start_{copying.hull.start},
        references_{references},
        worker_{worker} {
    if (copying.starts != nullptr) starts_.emplace(*copying.starts);
  }

  /// Of the copies that forward() makes.
  void start_census() { census_ = std::make_unique<CopyCensus>(); }

  // What drain.hpp asks of a kernel.

  Ref object_of(Task slot) const { return codec_.decode_non_null(*Address{slot}.as<Slot>()); }

  static void prefetch(Ref object) {
    __builtin_prefetch(object.address().as<void>(), 1);
    __builtin_prefetch((object.address() + 40_B).as<void>());
  }

  Task* visit(Task slot, Ref object, Task* top) {
    const Header header = load_header(object);
    if (header.is_plain()) [[likely]] {
      const Ref copy =
          stays_young(object, header) ? try_copy<false>(object, header) : try_copy<true>(object, header);
      if (copy) [[likely]] {
        update(slot, copy);
        return push_slots(first_slot<Codec>(object), first_slot<Codec>(copy), header.short_references(), top);
      }
    } else if (header.is_forwarded() && header.forwardee()) {
      update(slot, header.forwardee());
      return top;
    }
    return visit_any(slot, object, top);
  }

  Task* visit_any(Task slot, Ref object, Task* top) {
    worker_.queue().set_top(top);
    update(slot, forward(object));
    return worker_.queue().top();
  }

  /// A long array is copied leaf by leaf too, and each leaf is scanned while it is in the cache.
  [[gnu::noinline]] void visit_slice(Task slice) {
    const Ref array = ArraySlice::array_of(hull_start_, slice);
    const Header forwarding = load_header(array);
    const Ref copy = forwarding.is_forwarded() ? forwarding.forwardee() : array;
    const Header header = load_header(copy);
    const auto [offset, size] = ArraySlice::split(slice, header.size() - kWord, worker_.queue());
    const Address leaf = payload_of(copy) + offset;
    if (copy != array) std::memcpy(leaf.as<void>(), (payload_of(array) + offset).as<void>(), size.count);
    if (header.kind() == Kind::kReferenceArray) queue_slots(leaf.as<Slot>(), size.count / sizeof(Slot));
  }

  /// The general case: returns where a condemned object lives from now on, and queues its slots.
  [[gnu::noinline]] Ref forward(Ref object) {
    if (condemned_.is_pinned(object)) return keep_pinned(object);
    // A null address claims the object first, so that racing workers do not each take room for a large one.
    constexpr Header kClaimed = Header::forwarding_to({});
    for (unsigned round = 0;; ++round) {
      const Header header = load_header(object);
      if (header.is_kept()) return object;
      if (header == kClaimed) {
        HardwareAtomics::back_off(round);
      } else if (header.is_forwarded()) {
        return header.forwardee();
      } else if (swap_header(object, header, kClaimed)) {
        return relocate(object, header);
      }
    }
  }

  /// After the last phase.
  void finish(Evacuated& result) {
    survivors_.retire();
    promoted_.retire();
    result.failed |= failed_;
    result.overflowed |= overflowed_;
    for (unsigned age = 0; age <= Header::kMaxAge; ++age) {
      result.survivors_by_age[age] += survivors_by_age_[age];
      worker_.figures().bytes += survivors_by_age_[age];
    }
    worker_.figures().objects += objects_;
    worker_.figures().bytes += promoted_bytes_;
  }

 private:
  static constexpr Bytes kCopyAhead = 512_B;

  static Header load_header(Ref object) {
    return Header{atomic_header(object).load(std::memory_order_relaxed)};
  }
  static void store_header(Ref object, Header header) {
    atomic_header(object).store(header.bits(), std::memory_order_relaxed);
  }

  bool swap_header(Ref object, Header expected, Header desired) const {
    if (worker_.alone()) {
      store_header(object, desired);
      return true;
    }
    std::uint64_t bits = expected.bits();
    return atomic_header(object).compare_exchange_strong(bits, desired.bits(), std::memory_order_relaxed);
  }

  bool stays_young(Ref object, Header header) const {
    return header.age() < threshold_ && !condemned_.is_old(object);
  }

  /// Null if the buffer is full, or another worker came first.
  template <bool kTenured>
  Ref try_copy(Ref object, Header header) {
    CopyBuffer& buffer = kTenured ? promoted_ : survivors_;
    const Bytes size = header.short_size();
    const Ref copy = Ref::at(buffer.top());
    if (!buffer.has_room(size) || !swap_header(object, header, Header::forwarding_to(copy))) [[unlikely]]
      return {};
    buffer.bump(size);
    __builtin_prefetch((copy.address() + kCopyAhead).as<void>(), 1);
    copy_payload(object, copy, size);
    settle(copy, header, size, kTenured);
    return copy;
  }

  /// Gives a copy its header, and accounts for it.
  void settle(Ref copy, Header header, Bytes size, bool tenured) {
    if (tenured) {
      starts_->record(copy.address(), size);
      promoted_bytes_ += size;
    } else {
      header = header.older();
      survivors_by_age_[header.age()] += size;
    }
    set_header(copy, header);
    ++objects_;
  }

  void update(Task slot, Ref target) const {
    *Address{slot}.as<Slot>() = codec_.encode(target);
    // Precleaned: concurrent marking learns nothing from a move. Relaxed: it is next read after the pause.
    if (barrier_.remembers(Address{slot}, target))
      std::atomic_ref{*barrier_.card_of(Address{slot})}.store(Card::kPrecleaned, std::memory_order_relaxed);
  }

  /// Pushes those of `slots` whose `values` are condemned, the last first.
  Task* push_slots(const Slot* values, Slot* slots, std::size_t count, Task* top) const {
    while (count-- > 0) {
      if (condemned_.is_due(values[count], slots + count)) *top++ = Address::of(slots + count).bits;
    }
    return top;
  }

  void queue_slots(Slot* slots, std::size_t count) {
    WorkQueue& queue = worker_.queue();
    queue.set_top(push_slots(slots, slots, count, queue.top()));
    if (queue.top() > queue.limit()) queue.spill();
  }

  /// Null if there is no room anywhere.
  Ref allocate(Ref object, Header header, bool& tenured) {
    const Bytes size = header.size();
    if (stays_young(object, header)) {
      if (const Address copy = survivors_.allocate(size)) return Ref::at(copy);
      overflowed_ = true;
      // The survivor space is as good as full, so stop trying it for every object.
      if (size <= Header::kMaxShortArraySize && starts_) threshold_ = 0;
    }
    tenured = true;
    return Ref::at(promoted_.allocate(size));
  }

  Ref keep_pinned(Ref object) {
    if (!condemned_.note_kept(object)) return object;
    const Header header = load_header(object);
    if (header.is_watched()) references_.note_reached(worker_, object);
    if (condemned_.is_unscanned(object))
      worker_.queue().push(ArraySlice::whole(hull_start_, object, header.size() - kWord));
    return object;
  }

  /// For the worker that has claimed the object.
  Ref relocate(Ref object, Header header) {
    bool tenured = false;
    Ref copy = allocate(object, header, tenured);
    if (copy) {
      store_header(object, Header::forwarding_to(copy));
      if (!header.is_long()) copy_payload(object, copy, header.size());
      settle(copy, header, header.size(), tenured);
      if (census_) census_->count(worker_, object, copy);
    } else {
      store_header(object, header.with_kept(true));
      condemned_.note_kept(object);
      failed_ = true;
      tenured = false;
      copy = object;
    }

    if (header.is_watched()) references_.note_reached(worker_, object);
    if (header.is_long()) {
      worker_.queue().push(ArraySlice::whole(hull_start_, object, header.size() - kWord));
    } else if (!header.is_reference_object() || tenured || !references_.discover(worker_, copy)) {
      queue_slots(first_slot<Codec>(copy), header.short_references());
    }
    return copy;
  }

  Codec codec_;
  Condemned condemned_;
  Barrier barrier_;
  std::optional<ObjectStarts> starts_;
  unsigned threshold_;
  CopyBuffer survivors_;
  CopyBuffer promoted_;
  std::uint64_t objects_ = 0;
  Bytes promoted_bytes_;
  std::array<Bytes, Header::kMaxAge + 1> survivors_by_age_{};
  bool failed_ = false;
  bool overflowed_ = false;
  Address hull_start_;
  ReferenceProcessor& references_;
  Worker& worker_;
  std::unique_ptr<CopyCensus> census_;
};

/// An Evacuator without its fast path, which so needs no test for a census.
template <class Kernel>
struct Unhurried {
  Ref object_of(Task slot) const { return evacuator.object_of(slot); }
  void prefetch(Ref object) const { evacuator.prefetch(object); }
  Task* visit(Task slot, Ref object, Task* top) { return evacuator.visit_any(slot, object, top); }
  void visit_slice(Task slice) { evacuator.visit_slice(slice); }

  Kernel& evacuator;
};

}  // namespace gclab::detail
