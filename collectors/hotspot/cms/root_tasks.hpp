// The roots of the old generation at one moment of a pause, as tasks.
#pragma once

#include "cycle.hpp"

namespace gclab::cms {

class RootTasks {
 public:
  RootTasks(Cycle& cycle, const Pause& pause)
      : young_{cycle.young_roots.stripes()},
        lower_{{pause.heap().memory.shared_writable(),
                cycle.unloads ? Span{} : cycle.permanent.space().used_span()},
               &cycle.old.starts()},
        roots_{pause.roots()} {}

  std::size_t count() const { return young_.size() + lower_.count() + roots_.task_count(); }
  void scan(ConcurrentTracer& tracer, Worker& worker, std::size_t task) const {
    if (task < young_.size()) return tracer.scan_holders(worker, young_[task]);
    task -= young_.size();
    if (task < lower_.count()) return tracer.scan_holders(worker, lower_[task]);
    roots_.visit(task - lower_.count(), [&](Ref root) { tracer.keep_alive(worker, root); });
  }

 private:
  std::vector<ObjectStripe> young_;
  ObjectStripes lower_;  ///< The spaces below those that the cycle marks.
  RootSet roots_;
};

}  // namespace gclab::cms
