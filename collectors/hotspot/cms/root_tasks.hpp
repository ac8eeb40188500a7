// The roots of the old generation at one moment of a pause, as tasks.
#pragma once

#include "cycle.hpp"

namespace gclab::cms {

class RootTasks {
 public:
  RootTasks(Cycle& cycle, const Pause& pause) : holders_{cycle.young_roots.runs()}, roots_{pause.roots()} {
    // First, since each is one task.
    for (const Span lower : {pause.heap().memory.shared_writable(),
                             cycle.unloads ? Span{} : cycle.permanent.space().used_span()}) {
      if (!lower.empty()) holders_.insert(holders_.begin(), lower);
    }
  }

  std::size_t count() const { return holders_.size() + roots_.task_count(); }
  void scan(ConcurrentTracer& tracer, Worker& worker, std::size_t task) const {
    if (task < holders_.size()) return tracer.scan_holders(worker, holders_[task]);
    roots_.visit(task - holders_.size(), [&](Ref root) { tracer.keep_alive(worker, root); });
  }

 private:
  std::vector<Span> holders_;  ///< Runs of objects that the cycle does not mark.
  RootSet roots_;
};

}  // namespace gclab::cms
