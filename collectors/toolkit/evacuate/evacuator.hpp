// One worker's part in an evacuation. Its tasks are slots that refer to condemned objects.
#pragma once

#include <cstring>
#include <numeric>

#include <gclab/collectors/toolkit/evacuate/evacuate.hpp>
#include <gclab/collectors/toolkit/references/reference_processor.hpp>
#include <gclab/collectors/toolkit/spaces/copy_buffer.hpp>
#include <gclab/collectors/toolkit/tables/starts_batch.hpp>
#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/collectors/toolkit/trace/copy_census.hpp>
#include <gclab/collectors/toolkit/trace/copy_payload.hpp>
#include <gclab/collectors/toolkit/trace/forwarding.hpp>
#include <gclab/collectors/toolkit/trace/lookahead.hpp>

namespace gclab::detail {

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
            const CopyBuffers& buffers, ReferenceProcessor& references, Worker& worker,
            const ForcedPaths& forced)
      : codec_{codec},
        condemned_{condemned},
        barrier_{copying.barrier},
        threshold_{copying.tenuring_threshold},
        survivors_{buffers.survivors},
        promoted_{buffers.promoted},
        hull_start_{copying.hull.start},
        references_{references},
        worker_{worker},
        forced_{forced} {
    if (copying.starts != nullptr) starts_.emplace(*copying.starts);
  }

  // These two need Unhurried.
  void fail_when_due(ForcedPath failure) { failure_ = failure; }
  void start_census() { census_ = std::make_unique<CopyCensus>(); }

  // What depth_first.hpp asks of a kernel.

  Ref object_of(Task slot) const { return codec_.decode_non_null(*Address{slot}.as<Slot>()); }

  static void prefetch(Ref object) {
    __builtin_prefetch(object.address().as<void>(), 1);
    __builtin_prefetch((object.address() + 40_B).as<void>());
  }

  Lookahead& lookahead() { return lookahead_; }
  Bytes traced() const {
    return std::accumulate(survivors_by_age_.begin(), survivors_by_age_.end(), promoted_bytes_);
  }

  Task* visit(Task slot, Ref object, Task* top) { return visit_with(load_header(object), slot, object, top); }

  [[gnu::noinline]] Task* visit_unhurried(Task slot, Ref object, Task* top) {
    const Header header = load_header(object);
    forced_.delay(RaceWindow::kForwarding);
    return census_ || failure_ ? visit_any(slot, object, top) : visit_with(header, slot, object, top);
  }

  /// The header may be stale.
  Task* visit_with(Header header, Task slot, Ref object, Task* top) {
    if (header.is_plain()) [[likely]] {
      const Ref copy =
          stays_young(object, header) ? try_copy<false>(object, header) : try_copy<true>(object, header);
      if (copy) [[likely]] {
        update(slot, copy);
        return push_slots(first_slot<Codec>(object), first_slot<Codec>(copy), header.plain_references(), top);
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
    return claim_or_follow(object, worker_.alone(), [&](Header header) { return relocate(object, header); });
  }

  /// After the last phase.
  void finish(Evacuated& result) {
    if (starts_) starts_->flush();
    survivors_.retire();
    promoted_.retire();
    result.failed |= failed_;
    result.overflowed |= overflowed_;
    for (unsigned age = 0; age <= Header::kMaxAge; ++age)
      result.survivors_by_age[age] += survivors_by_age_[age];
    worker_.figures().objects += objects_;
    worker_.figures().bytes += traced();
  }

 private:
  bool stays_young(Ref object, Header header) const {
    return header.age() < threshold_ && !condemned_.is_old(object);
  }

  /// Null if the buffer is full, or another worker came first.
  template <bool kTenured>
  Ref try_copy(Ref object, Header header) {
    CopyBuffer& buffer = kTenured ? promoted_ : survivors_;
    const Bytes size = header.plain_size();
    const Ref copy = Ref::at(buffer.top());
    if (!buffer.has_room(size) || !swap_header(object, header, Header::forwarding_to(copy), worker_.alone()))
        [[unlikely]]
      return {};
    buffer.bump(size);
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

  bool must_fail(ForcedPath path) const { return failure_ == path && forced_.is_due(path); }

  /// Null if there is no room anywhere.
  Ref allocate(Ref object, Header header, bool& tenured) {
    const Bytes size = header.size();
    if (must_fail(ForcedPath::kEvacuationFailure)) return {};
    if (stays_young(object, header)) {
      if (const Address copy = survivors_.allocate(size)) return Ref::at(copy);
      overflowed_ = true;
      // The survivor space is as good as full, so stop trying it for every object.
      if (size <= Header::kMaxShortArraySize && starts_) threshold_ = 0;
    }
    tenured = true;
    return must_fail(ForcedPath::kPromotionFailure) ? Ref{} : Ref::at(promoted_.allocate(size));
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
    forced_.delay(RaceWindow::kForwarding);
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
      queue_slots(first_slot<Codec>(copy), header.references(Bytes{sizeof(Slot)}));
    }
    return copy;
  }

  Codec codec_;
  Condemned condemned_;
  Barrier barrier_;
  unsigned threshold_;
  CopyBuffer survivors_;
  CopyBuffer promoted_;
  Lookahead lookahead_;
  std::uint64_t objects_ = 0;
  Bytes promoted_bytes_;
  std::array<Bytes, Header::kMaxAge + 1> survivors_by_age_{};
  bool failed_ = false;
  bool overflowed_ = false;
  Address hull_start_;
  ReferenceProcessor& references_;
  Worker& worker_;
  const ForcedPaths& forced_;
  std::unique_ptr<CopyCensus> census_;
  std::optional<ForcedPath> failure_;
  std::optional<StartsBatch> starts_;
};

/// An Evacuator that counts, fails or dawdles. Its own fast path so needs no test for any of that.
template <class Kernel>
struct Unhurried {
  Ref object_of(Task slot) const { return evacuator.object_of(slot); }
  void prefetch(Ref object) const { evacuator.prefetch(object); }
  Lookahead& lookahead() { return evacuator.lookahead(); }
  Bytes traced() const { return evacuator.traced(); }
  Task* visit(Task slot, Ref object, Task* top) { return evacuator.visit_unhurried(slot, object, top); }
  void visit_slice(Task slice) { evacuator.visit_slice(slice); }

  Kernel& evacuator;
};

}  // namespace gclab::detail
