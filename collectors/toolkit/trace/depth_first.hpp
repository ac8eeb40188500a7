// The inner loop of copying and marking: depth-first from the worker's stack, through a prefetch queue.
//
// An object near the one just visited is probably in the cache, and is visited at once. Any other is
// prefetched and waits its turn in a short FIFO, so that many misses overlap (Cher et al., ASPLOS 2004).
//
// A kernel supplies:
//   Ref object_of(Task)            the object that the task leads to
//   void fetch(Pending)            prefetches for a far object, with the Intent kIntent
//   Lookahead& lookahead()         its own
//   Bytes traced()                 all that it has copied or marked, for the lookahead to go by
//   Task* visit(Task, Ref, Task*)  does the work, pushes new tasks from that top, and returns the new top
//   void visit_slice(Task)         the same for an ArraySlice, through the worker's queue
// and it may supply:
//   bool must_stop()               ends the drain early, with the rest of its tasks in the queue
//   bool starts_run(Ref)           whether its visit_run() may follow a run (run.hpp) from there
//   bool wants_batch()             whether its visit_batch() should take many tasks from the queue
#pragma once

#include <array>
#include <span>
#include <utility>

#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/collectors/toolkit/trace/instructions.hpp>
#include <gclab/collectors/toolkit/trace/lookahead.hpp>
#include <gclab/collectors/toolkit/trace/run.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

class PrefetchQueue {
 public:
  static constexpr unsigned kDepth = 16;
  using Storage = std::array<Pending, kDepth>;

  /// The storage is apart so that the two counters can live in registers.
  explicit PrefetchQueue(Storage& entries) : entries_{entries} {}

  bool empty() const { return added_ == taken_; }
  bool full() const { return added_ - taken_ == kDepth; }
  void add(Pending next) { entries_[added_++ % kDepth] = next; }
  Pending take() { return entries_[taken_++ % kDepth]; }

  /// Whether the object lies just after the newest that waits.
  bool leads_to(Ref object) const {
    return !empty() && object.address() - entries_[(added_ - 1) % kDepth].object.address() < kCacheLine * 2;
  }
  Pending take_newest() { return entries_[--added_ % kDepth]; }

 private:
  Storage& entries_;
  unsigned added_ = 0;
  unsigned taken_ = 0;
};

inline bool is_within(Bytes distance, Ref object, Ref other) {
  return object.address() + distance - other.address() < distance * 2;
}

/// Whether `next`, just popped, continues the run of nearby objects that has reached `last`. If the task
/// below it does so better, they change places: a tree that was built children first is then read in address
/// order too, downward.
template <class Kernel>
bool continues_run(const Kernel& kernel, Ref last, Pending& next, std::span<Task> stack) {
  constexpr Bytes kNear = 1_KiB;
  if (is_within(kNear, next.object, last)) return true;
  if (!stack.empty() && !ArraySlice::is_slice(stack.back())) {
    if (const Ref below = kernel.object_of(stack.back()); is_within(kNear, below, last)) {
      next = {std::exchange(stack.back(), next.task), below};
      return true;
    }
  }
  // Small subtrees are read in slot order, and so end up to their own size away from the next one.
  return is_within(kNear * 4, next.object, last);
}

/// If the kernel must stop, puts back what is waiting. The queue has its own top.
template <class Kernel>
bool stops(Kernel& kernel, PrefetchQueue& waiting, WorkQueue& queue) {
  if constexpr (requires { kernel.must_stop(); }) {
    if (!kernel.must_stop()) return false;
    while (!waiting.empty()) queue.push(waiting.take().task);
    return true;
  }
  return false;
}

template <class Kernel>
void adapt(Worker& worker, Kernel& kernel) {
  kernel.lookahead().adapt(kernel.traced());
  worker.expect_runs(kernel.lookahead().expects_runs());
}

template <class Kernel>
RunEnd visit_in_run(Kernel& kernel, const Instructions& instructions, Pending first, const Task* base,
                    Task* top) {
  if constexpr (requires { kernel.starts_run(first.object); }) {
    if (kernel.starts_run(first.object)) {
      // A function of its own, so that it has all the registers.
      RunEnd end;
      instructions.run([&] { end = kernel.visit_run(first, base, top); });
      if (end.visits != 0) return end;
    }
  }
  fetch_ahead_of_run<Kernel::kIntent>(first.object);
  return {kernel.visit(first.task, first.object, top), first.object, 1};
}

template <class Kernel>
bool try_batch(Kernel& kernel, const Instructions& instructions) {
  if constexpr (requires { kernel.wants_batch(); }) {
    if (!kernel.wants_batch()) return false;
    instructions.run([&] { kernel.visit_batch(); });
    return true;
  }
  return false;
}

template <class Kernel>
void drain_depth_first(Worker& worker, Kernel& kernel, const Instructions& instructions) {
  WorkQueue& queue = worker.queue();
  PrefetchQueue::Storage storage;
  PrefetchQueue waiting{storage};
  Task* const base = queue.base();
  Task* top = queue.top();
  Ref last;
  int until_balancing = kTasksBetweenBalancing;

  while (true) {
    Pending next;
    bool is_in_run = false;
    if (top != base) [[likely]] {
      next.task = *--top;
      if (ArraySlice::is_slice(next.task)) [[unlikely]] {
        queue.set_top(top);
        kernel.visit_slice(next.task);
        if (stops(kernel, waiting, queue)) return;
        worker.balance();
        top = queue.top();
        continue;
      }
      next.object = kernel.object_of(next.task);
      if (continues_run(kernel, last, next, {base, top})) {
        is_in_run = kernel.lookahead().expects_runs();
      } else if (kernel.lookahead().expects_runs() && waiting.leads_to(next.object)) {
        // A new run. Left to wait, its first objects would be copied in among later ones.
        *top++ = next.task;
        next = waiting.take_newest();
      } else {
        kernel.lookahead().count_cluster();
        kernel.fetch(next);
        waiting.add(next);
        if (!waiting.full()) continue;
        next = waiting.take();
      }
    } else if (!waiting.empty()) {
      next = waiting.take();
    } else {
      queue.set_top(top);
      adapt(worker, kernel);
      if (!queue.refill()) return;
      top = queue.top();
      continue;
    }

    const RunEnd end = is_in_run ? visit_in_run(kernel, instructions, next, base, top)
                                 : RunEnd{kernel.visit(next.task, next.object, top), next.object, 1};
    top = end.top;
    last = end.last;

    if ((until_balancing -= end.visits) <= 0 || top > base + WorkQueue::kStackCapacity) [[unlikely]] {
      until_balancing = kTasksBetweenBalancing;
      adapt(worker, kernel);
      queue.set_top(top);
      // A list keeps the stack short and would keep whatever waits in the FIFO from the other workers.
      if (top - base < 2 && !waiting.empty() && worker.others_want_work()) queue.share(waiting.take().task);
      do {
        if (queue.top() > queue.limit()) queue.spill();
        if (stops(kernel, waiting, queue)) return;
        worker.balance();
      } while (try_batch(kernel, instructions));
      top = queue.top();
    }
  }
}

}  // namespace gclab::detail
