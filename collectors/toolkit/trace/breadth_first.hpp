// The other order of copying, for comparison. It asks of a kernel a part of what depth_first.hpp does.
#pragma once

#include <algorithm>
#include <vector>

#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/workers/workers.hpp>

namespace gclab::detail {

/// Kernels push for a stack, the last slot first. This turns round what `push` adds, for a queue. Where the
/// stack spills meanwhile, the order is only roughly right.
template <class Push>
void push_in_slot_order(WorkQueue& queue, Push push) {
  Task* const top = queue.top();
  push();
  if (queue.top() > top) std::reverse(top, queue.top());
}

/// Cheney's order: level by level, and each object's slots from first to last.
template <class Kernel>
void drain_breadth_first(Worker& worker, Kernel& kernel) {
  WorkQueue& queue = worker.queue();
  std::vector<Task> level;
  unsigned visits = 0;
  for (queue.take_all(level); !level.empty(); queue.take_all(level)) {
    for (const Task task : level) {
      push_in_slot_order(queue, [&] {
        if (ArraySlice::is_slice(task)) {
          kernel.visit_slice(task);
        } else {
          queue.set_top(kernel.visit(task, kernel.object_of(task), queue.top()));
        }
      });
      if (queue.top() > queue.limit()) queue.spill();
      if (++visits % kTasksBetweenBalancing == 0) worker.balance();
    }
  }
}

}  // namespace gclab::detail
