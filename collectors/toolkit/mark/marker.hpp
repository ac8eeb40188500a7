// One worker's part in marking. Its tasks are objects, most of them unmarked when they were found.
//
// A `Scope` says what is marked, and what else runs meanwhile:
//   Slot load(Slot&)                   reads a slot
//   bool follows(Worker&, Slot*, Slot) whether to follow that slot's value; never for null
//   bool is_stale(Ref)                 the task's object may be gone, and must not be read
//   bool alone(Worker&, Address)       nobody else sets marks there
//   bool discover(Worker&, Ref)        as in ReferenceProcessor, and so is note_reached()
#pragma once

#include <gclab/collectors/toolkit/tables/live_map.hpp>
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

  void prefetch(Ref object) const {
    __builtin_prefetch(object.address().as<void>());
    __builtin_prefetch((object.address() + 16_B).as<void>());
    live_.prefetch(object);
  }

  Lookahead& lookahead() { return lookahead_; }
  Bytes traced() const { return bytes_; }

  Task* visit(Task /*task*/, Ref object, Task* top) {
    if (scope_.is_stale(object)) return top;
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
    return push_unmarked(first_slot<Codec>(object), header.plain_references(), top);
  }

  void visit_slice(Task slice) {
    const Ref array = ArraySlice::array_of(heap_start_, slice);
    const auto [offset, size] = ArraySlice::split(slice, header_of(array).payload(), worker_.queue());
    queue_unmarked({(payload_of(array) + offset).as<Slot>(), size.count / sizeof(Slot)});
  }

  void queue_unmarked(std::span<Slot> slots) {
    WorkQueue& queue = worker_.queue();
    for (std::size_t count = 0; !slots.empty(); slots = slots.subspan(count)) {
      count = std::min(slots.size(), WorkQueue::kHeadroom - 1);
      queue.set_top(push_unmarked(slots.data(), count, queue.top()));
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
      queue_unmarked(slots_of<Codec>(object, header));
    }
  }

  /// The last first, so that the first is visited next.
  Task* push_unmarked(Slot* slots, std::size_t count, Task* top) const {
    while (count-- > 0) {
      const Slot value = codec_.without_immediate(scope_.load(slots[count]));
      if (!scope_.follows(worker_, slots + count, value)) continue;
      const Ref child = codec_.decode_non_null(value);
      *top = child.address().bits;
      // In a run the child is next, and would wait for the test, which waits for its parent's mark.
      if (lookahead_.expects_runs()) {
        ++top;
      } else {
        top += static_cast<std::size_t>(!live_.is_marked(child));
      }
    }
    return top;
  }

  Codec codec_;
  Address heap_start_;
  LiveMap live_;
  Lookahead lookahead_;
  std::uint64_t objects_ = 0;
  Bytes bytes_;
  Scope scope_;
  Worker& worker_;
};

}  // namespace gclab::detail
