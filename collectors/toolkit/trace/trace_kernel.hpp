// One worker's part in a trace. Its tasks are slots that refer to objects that the policy does not skip.
#pragma once

#include <cstring>
#include <numeric>
#include <vector>

#include <gclab/collectors/toolkit/references/reference_processor.hpp>
#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/collectors/toolkit/trace/copy_census.hpp>
#include <gclab/collectors/toolkit/trace/copy_payload.hpp>
#include <gclab/collectors/toolkit/trace/copy_run.hpp>
#include <gclab/collectors/toolkit/trace/forwarding.hpp>
#include <gclab/collectors/toolkit/trace/lookahead.hpp>
#include <gclab/collectors/toolkit/trace/trace_policy.hpp>
#include <gclab/collectors/toolkit/trace/tracing.hpp>
#include <gclab/core/plugin/heap_context.hpp>

namespace gclab::detail {

template <class Codec, class Policy>
class alignas(64) TraceKernel {
 public:
  using Slot = typename Codec::Slot;

  TraceKernel(const Codec& codec, const Policy& policy, unsigned tenuring_threshold, const HeapContext& heap,
              ReferenceProcessor& references, Worker& worker)
      : codec_{codec},
        threshold_{tenuring_threshold},
        plabs_{policy.plabs(worker.index())},
        heap_start_{heap.memory.whole().start},
        references_{references},
        worker_{worker},
        forced_{heap.forced},
        policy_{policy} {
    policy_.begin(worker);
  }

  // These two need Instrumented.
  void fail_when_due(ForcedPath failure) { failure_ = failure; }
  void start_census(Placement& placement) { census_ = std::make_unique<CopyCensus>(placement); }

  // What depth_first.hpp asks of a kernel.

  Ref object_of(Task slot) const { return target_of(codec_, slot); }

  static constexpr Intent kIntent = Policy::kMostlyMarks ? Intent::kRead : Intent::kWrite;

  void fetch(Pending far) {
    prefetch<kIntent>(Address{far.task});
    if (lookahead_.is_popular(far.object)) return;
    lookahead_.fetch_cluster<kIntent>(far.object, 48_B);
  }

  Lookahead& lookahead() { return lookahead_; }
  Bytes traced() const {
    return std::accumulate(survivors_by_age_.begin(), survivors_by_age_.end(),
                           promoted_bytes_ + marked_bytes_);
  }

  Task* visit(Task slot, Ref object, Task* top) { return visit_with(load_header(object), slot, object, top); }

  bool starts_run(Ref object) const {
    return may_start_run(object, load_header(object)) &&
           worker_.use_of(object.address()) == Leases::Use::kOwn && is_young_and_copied(policy_, object);
  }
  RunEnd visit_run(Pending first, const Task* base, Task* top) {
    const Header header = load_header(first.object);
    return header.age() < threshold_ ? copy_run<false>(first, header, base, top)
                                     : copy_run<true>(first, header, base, top);
  }

  [[gnu::noinline]] Task* visit_instrumented(Task slot, Ref object, Task* top) {
    const Header header = load_header(object);
    forced_.delay(RaceWindow::kForwarding);
    return census_ || failure_ ? visit_any(slot, object, top) : visit_with(header, slot, object, top);
  }

  /// A long array is copied leaf by leaf too, and each leaf is scanned while it is in the cache.
  [[gnu::noinline]] void visit_slice(Task slice) {
    const Ref array = ArraySlice::array_of(heap_start_, slice);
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
    const Fate fate = policy_.fate_of(object);
    if (fate == Fate::kMark) return mark(object);
    return claim_or_follow(object, worker_.has_to_itself(object.address()),
                           [&](Header header) { return relocate(object, header, fate); });
  }

  void queue_slots(Slot* slots, std::size_t count) {
    WorkQueue& queue = worker_.queue();
    queue.set_top(push_slots(slots, slots, count, queue.top()));
    if (queue.top() > queue.limit()) queue.spill();
  }

  void note_slot(Address slot, Ref target) { policy_.note_slot(slot, target); }

  // After the last phase.

  std::size_t pinned_count() const { return pinned_.size(); }
  void unpin() {
    for (const Ref object : pinned_) set_header(object, header_of(object).with_kept(false));
  }
  void finish(Evacuated& result) {
    policy_.finish();
    plabs_.survivors.retire();
    plabs_.promoted.retire();
    result.failed |= failed_;
    result.overflowed |= overflowed_;
    result.copied += traced() - marked_bytes_;
    result.promoted += promoted_bytes_ - old_copied_bytes_;
    result.young_in_place += young_in_place_;
    for (unsigned age = 0; age <= Header::kMaxAge; ++age)
      result.survivors_by_age[age] += survivors_by_age_[age];
    worker_.figures().objects += objects_;
    worker_.figures().bytes += traced();
    worker_.figures().traffic +=
        (traced() - marked_bytes_) * 2 + std::min(marked_bytes_, kCacheLine * objects_);
  }

 private:
  template <bool kTenured>
  RunEnd copy_run(Pending first, Header header, const Task* base, Task* top) {
    Plab& plab = kTenured ? plabs_.promoted : plabs_.survivors;
    CopyRun<Codec, Policy, kTenured> run{codec_, policy_, plab.room(), header};
    const RunEnd end = follow_run(run, first, base, top);
    const Bytes copied = run.free() - plab.top();
    plab.bump(copied);
    (kTenured ? promoted_bytes_ : survivors_by_age_[header.older().age()]) += copied;
    objects_ += end.visits;
    return end;
  }

  /// The header may be stale.
  Task* visit_with(Header header, Task slot, Ref object, Task* top) {
    if (header.is_plain()) [[likely]] {
      if (visit_plain(header, header, slot, object, top)) [[likely]]
        return top;
    } else if (header.is_forwarded()) {
      if (!header.forwardee()) return visit_any(slot, object, top);
      lookahead_.note_repeat(object);
      redirect(codec_, policy_, slot, header.forwardee());
      return top;
    } else if (header.has_hash()) {
      return visit_hashed(header, slot, object, top);
    }
    return visit_any(slot, object, top);
  }

  [[gnu::noinline, gnu::flatten]] Task* visit_hashed(Header header, Task slot, Ref object, Task* top) {
    const Header layout = header.without_hash();
    return layout.is_plain() && visit_plain(header, layout, slot, object, top) ? top
                                                                               : visit_any(slot, object, top);
  }

  /// False if it takes the general case.
  [[gnu::always_inline]] bool visit_plain(Header header, Header layout, Task slot, Ref object, Task*& top) {
    const Fate fate = Policy::kCopiesAllPlain ? Fate::kCopy : policy_.fate_of(object);
    const Bytes size = layout.plain_size();
    Ref target = object;
    if (fate == Fate::kCopy) {
      target = stays_young(object, header) ? try_copy<false>(object, header, size)
                                           : try_copy<true>(object, header, size);
      if (!target) [[unlikely]]
        return false;
      redirect(codec_, policy_, slot, target);
    } else if (fate == Fate::kPin) {
      if (!try_claim(object, header, header.with_kept(true))) return false;
      settle_in_place(object, header, size);
      policy_.note_slot(Address{slot}, object);
    } else {
      const bool is_first = try_mark(object, header, size);
      policy_.note_slot(Address{slot}, object);
      if (!is_first) return true;
    }
    top = push_slots(first_slot<Codec>(object), first_slot<Codec>(target), layout.plain_references(), top);
    return true;
  }

  Task* visit_any(Task slot, Ref object, Task* top) {
    worker_.queue().set_top(top);
    redirect(codec_, policy_, slot, forward(object));
    return worker_.queue().top();
  }

  bool stays_young(Ref object, Header header) const {
    return header.age() < threshold_ && !policy_.promotes(object) && !policy_.was_old(object);
  }

  bool try_claim(Ref object, Header header, Header claimed) const {
    const Leases::Use use = worker_.use_of(object.address());
    return use != Leases::Use::kUnsettled && swap_header(object, header, claimed, use == Leases::Use::kOwn);
  }

  /// Null if the PLAB is full, or another worker came first.
  template <bool kTenured>
  Ref try_copy(Ref object, Header header, Bytes size) {
    Plab& plab = kTenured ? plabs_.promoted : plabs_.survivors;
    const Ref copy = Ref::at(plab.top());
    if (!plab.has_room(size) || !try_claim(object, header, Header::forwarding_to(copy))) [[unlikely]]
      return {};
    plab.bump(size);
    copy_payload(object, copy, size);
    settle(object, copy, header, size, kTenured);
    return copy;
  }

  /// Gives a copy its header, and accounts for it.
  void settle(Ref object, Ref copy, Header header, Bytes size, bool tenured) {
    policy_.note_copy(copy, size, tenured);
    policy_.note_move(object, copy);
    if (tenured) {
      promoted_bytes_ += size;
      if (policy_.was_old(object)) old_copied_bytes_ += size;
    } else {
      header = header.older();
      survivors_by_age_[header.age()] += size;
    }
    set_header(copy, header);
    ++objects_;
  }

  void settle_in_place(Ref object, Header header, Bytes size) {
    policy_.note_pinned(object, header);
    if (!Policy::kClearsKeptBits) pinned_.push_back(object);
    ++objects_;
    marked_bytes_ += size;
    if (!policy_.was_old(object)) young_in_place_ += size;
  }

  /// True if the caller is to follow its slots.
  bool try_mark(Ref object, Header header, Bytes size) {
    if (!policy_.try_mark(object, header)) return false;
    if (header.is_watched()) references_.note_reached(worker_, object);
    if (!policy_.was_old(object)) young_in_place_ += size;
    if (!policy_.scans(object)) return false;
    ++objects_;
    marked_bytes_ += size;
    return true;
  }

  /// Pushes those of `slots` whose `values` are due, the last first.
  Task* push_slots(const Slot* values, Slot* slots, std::size_t count, Task* top) const {
    while (count-- > 0) {
      if (is_due(codec_, policy_, codec_.without_immediate(values[count]), slots + count))
        *top++ = Address::of(slots + count).bits;
    }
    return top;
  }

  bool must_fail(ForcedPath path) const { return failure_ == path && forced_.is_due(path); }

  /// Null if there is no room anywhere.
  Ref allocate(Ref object, Header header, bool& tenured) {
    const Bytes size = header.size();
    if (must_fail(ForcedPath::kEvacuationFailure)) return {};
    if (stays_young(object, header)) {
      if (const Address copy = plabs_.survivors.allocate(size)) return Ref::at(copy);
      overflowed_ = true;
      // The survivor space is as good as full, so stop trying it for every object.
      if (size <= Header::kMaxShortArraySize && plabs_.promoted.has_source()) threshold_ = 0;
    }
    tenured = true;
    return must_fail(ForcedPath::kPromotionFailure) ? Ref{} : Ref::at(plabs_.promoted.allocate(size));
  }

  Ref mark(Ref object) {
    const Header header = load_header(object);
    if (try_mark(object, header, header.size())) queue_children(object, object, header, /*tenured=*/false);
    return object;
  }

  /// For the worker that has claimed the object.
  Ref relocate(Ref object, Header header, Fate fate) {
    forced_.delay(RaceWindow::kForwarding);
    bool tenured = false;
    const Ref copy = fate == Fate::kCopy ? allocate(object, header, tenured) : Ref{};
    if (header.is_watched()) references_.note_reached(worker_, object);
    if (!copy) {
      store_header(object, header.with_kept(true));
      settle_in_place(object, header, header.size());
      failed_ |= fate == Fate::kCopy;
      queue_children(object, object, header, /*tenured=*/false);
      return object;
    }
    store_header(object, Header::forwarding_to(copy));
    if (!header.is_long()) copy_payload(object, copy, header.size());
    settle(object, copy, header, header.size(), tenured);
    if (census_) census_->count(worker_, object, copy);
    queue_children(object, copy, header, tenured);
    return copy;
  }

  /// A reference object that is promoted counts as strong, since its slots would need the barrier.
  void queue_children(Ref object, Ref now, Header header, bool tenured) {
    if (header.is_long()) {
      if (now != object || header.kind() == Kind::kReferenceArray)
        worker_.queue().push(ArraySlice::whole(heap_start_, object, header.size() - kWord));
    } else if (!header.is_reference_object() || tenured || !references_.discover(worker_, now)) {
      queue_slots(first_slot<Codec>(now), header.references(Bytes{sizeof(Slot)}));
    }
  }

  Codec codec_;
  unsigned threshold_;
  Plabs plabs_;
  Lookahead lookahead_;
  std::uint64_t objects_ = 0;
  Bytes promoted_bytes_;
  Bytes marked_bytes_;
  std::array<Bytes, Header::kMaxAge + 1> survivors_by_age_{};
  Bytes old_copied_bytes_;  ///< Among promoted_bytes_.
  Bytes young_in_place_;
  bool failed_ = false;
  bool overflowed_ = false;
  Address heap_start_;
  ReferenceProcessor& references_;
  Worker& worker_;
  const ForcedPaths& forced_;
  std::unique_ptr<CopyCensus> census_;
  std::optional<ForcedPath> failure_;
  std::vector<Ref> pinned_;
  Policy policy_;
};

/// A kernel that counts, fails or is delayed. Its own fast path so needs no test for any of that.
template <class Kernel>
struct Instrumented {
  Ref object_of(Task slot) const { return kernel.object_of(slot); }
  static constexpr Intent kIntent = Kernel::kIntent;
  void fetch(Pending far) const { kernel.fetch(far); }
  Lookahead& lookahead() { return kernel.lookahead(); }
  Bytes traced() const { return kernel.traced(); }
  Task* visit(Task slot, Ref object, Task* top) { return kernel.visit_instrumented(slot, object, top); }
  void visit_slice(Task slice) { kernel.visit_slice(slice); }

  Kernel& kernel;
};

}  // namespace gclab::detail
