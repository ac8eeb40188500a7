// One worker's part in marking. Its tasks are objects, which may be marked already.
//
// A `Scope` says what is marked, and what else runs meanwhile:
//   Slot load(Slot&)                   reads a slot
//   bool follows(Worker&, Slot*, Slot) whether to follow that slot's value; never for null
//   bool is_stale(Ref)                 the task's object may be gone, and must not be read
//   bool alone(Worker&, Address)       nobody else sets marks there
//   bool discover(Worker&, Ref)        as in ReferenceProcessor, and so is note_reached()
#pragma once

#include <gclab/collectors/toolkit/mark/mark_batch.hpp>
#include <gclab/collectors/toolkit/mark/mark_run.hpp>
#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/collectors/toolkit/trace/lookahead.hpp>
#include <gclab/core/object/codec.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

template <class Codec, class Scope>
class alignas(64) Marker {
 public:
  using Slot = typename Codec::Slot;

  Marker(const Codec& codec, Address heap_start, const LiveMap& live, Scope scope, Worker& worker)
      : codec_{codec}, heap_start_{heap_start}, live_{live}, scope_{scope}, worker_{worker} {}

  // What depth_first.hpp asks of a kernel.

  static Ref object_of(Task task) { return Ref::at({task}); }

  static constexpr Intent kIntent = Intent::kRead;

  void fetch(Pending far) {
    if (lookahead_.is_popular(far.object)) return;
    live_.prefetch(far.object);
    lookahead_.fetch_cluster<kIntent>(far.object, 24_B);
  }

  Lookahead& lookahead() { return lookahead_; }
  Bytes traced() const { return bytes_; }

  Task* visit(Task /*task*/, Ref object, Task* top) {
    if (live_.is_marked(object) || scope_.is_stale(object)) {
      lookahead_.note_repeat(object);
      return top;
    }
    Header header = header_of(object);
    if (!header.is_plain()) [[unlikely]] {
      header = header.without_hash();
      if (!header.is_plain()) {
        worker_.queue().set_top(top);
        visit_irregular(object, header);
        return worker_.queue().top();
      }
    }
    if (!try_mark(object, header, header.plain_size())) return top;
    return push<true>(first_slot<Codec>(object), header.plain_references(), top);
  }

  bool starts_run(Ref object) const {
    return !live_.is_marked(object) && !scope_.is_stale(object) && may_start_run(object, header_of(object)) &&
           scope_.alone(worker_, object.address());
  }
  RunEnd visit_run(Pending first, const Task* base, Task* top) {
    // A line of the map covers about one run, so these are for the next but one.
    live_.prefetch(Ref::at(first.object.address() + 8_KiB));
    live_.prefetch(Ref::at(first.object.address() - 8_KiB));
    MarkRun run{codec_, live_, scope_, worker_};
    const RunEnd end = follow_run(run, first, base, top);
    objects_ += end.visits;
    bytes_ += run.bytes();
    return end;
  }

  /// Where few objects are marked already, a batch only costs a second look at the map. So one is tried now
  /// and then, and others follow while they pay. They stop now and then too, for the tasks that wait outside.
  bool wants_batch() {
    const WorkQueue& queue = worker_.queue();
    if (lookahead_.expects_runs() || queue.top() - queue.base() < MarkBatch::kFewestObjects ||
        ArraySlice::is_slice(queue.top()[-1]))
      return false;
    const bool is_time_to_change = ++chances_ % kChancesBetweenChanges == 0;
    return batch_paid_ ? !is_time_to_change : is_time_to_change;
  }
  void visit_batch() {
    WorkQueue& queue = worker_.queue();
    const Bytes before = bytes_;
    const LiveMap live = live_;  // A copy stays in registers across the stores below.
    MarkBatch batch;
    queue.set_top(batch.take(live, queue.base(), queue.top()));
    batch_paid_ = batch.dropped_many();
    batch.for_each_object(live, [&](Ref object) {
      if (scope_.is_stale(object)) return;
      const Header header = header_of(object).without_hash();
      if (!header.is_plain() || header.plain_references() > MarkBatch::kMostSlots) [[unlikely]] {
        visit_irregular(object, header);
      } else if (try_mark(object, header, header.plain_size())) {
        batch.add_slots(first_slot<Codec>(object), header.plain_references());
      }
    });
    Task* top = queue.top();
    for (const Task slot : batch.slots()) top = push<false>(Address{slot}.as<Slot>(), 1, top);
    queue.set_top(top);
    lookahead_.leave_out(bytes_ - before);
  }

  void visit_slice(Task slice) {
    const Ref array = ArraySlice::array_of(heap_start_, slice);
    const auto [offset, size] = ArraySlice::split(slice, header_of(array).payload(), worker_.queue());
    queue_slots({(payload_of(array) + offset).as<Slot>(), size.count / sizeof(Slot)});
  }

  void queue_slots(std::span<Slot> slots) {
    WorkQueue& queue = worker_.queue();
    for (std::size_t count = 0; !slots.empty(); slots = slots.subspan(count)) {
      count = std::min(slots.size(), WorkQueue::kHeadroom - 1);
      queue.set_top(push<false>(slots.data(), count, queue.top()));
      if (queue.top() > queue.limit()) queue.spill();
    }
  }

  /// Hands in what it has counted so far.
  void finish() {
    worker_.figures().traffic += std::min(bytes_, kCacheLine * objects_);
    worker_.figures().objects += std::exchange(objects_, 0);
    worker_.figures().bytes += std::exchange(bytes_, 0_B);
    lookahead_ = {};
  }

 private:
  static constexpr unsigned kChancesBetweenChanges = 64;

  bool try_mark(Ref object, Header header, Bytes size) {
    if (!live_.try_mark(object, header, size, [this](Address at) { return scope_.alone(worker_, at); }))
      return false;
    ++objects_;
    bytes_ += size;
    return true;
  }

  [[gnu::noinline]] void visit_irregular(Ref object, Header header) {
    if (!try_mark(object, header, header.size())) return;
    if (header.is_watched()) scope_.note_reached(worker_, object);
    if (header.is_long()) {
      if (header.kind() != Kind::kReferenceArray) return;
      worker_.queue().push(ArraySlice::whole(heap_start_, object, header.payload()));
    } else if (!header.is_reference_object() || !scope_.discover(worker_, object)) {
      queue_slots(slots_of<Codec>(object, header));
    }
  }

  /// The last first, so that the first is visited next. To test marks here would be to wait for each line
  /// of the map, which is often in another worker's cache.
  template <bool kPredictable>
  Task* push(Slot* slots, std::size_t count, Task* top) const {
    while (count-- > 0) {
      const Slot value = codec_.without_immediate(scope_.load(slots[count]));
      const bool follows = scope_.follows(worker_, slots + count, value);
      // With a branch the next visit need not wait for the test.
      if (kPredictable && !follows) continue;
      *top = codec_.decode_non_null(value).address().bits;
      top += static_cast<std::size_t>(follows);
    }
    return top;
  }

  Codec codec_;
  Address heap_start_;
  LiveMap live_;
  Lookahead lookahead_;
  std::uint64_t objects_ = 0;
  Bytes bytes_;
  bool batch_paid_ = false;
  unsigned chances_ = 0;
  Scope scope_;
  Worker& worker_;
};

}  // namespace gclab::detail
