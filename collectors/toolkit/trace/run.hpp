// The innermost loop of copying and marking: through small plain objects that lie near one another, in a
// stretch that the worker has to itself.
//
// What is the same for all of them is settled once, and an object's first child is visited without passing
// through the stack. That takes about two thirds of the instructions of a lone visit.
//
// A `Run` supplies:
//   bool visit(Pending)              does the work, or else nothing, and then the run ends
//   size_t slots()                   how many slots of the object just visited are to be followed
//   bool leads_on(size_t, Pending&)  whether that slot is due, and to what. Asked once for each
//   Ref object_of(Task)
//   RunEnd end(Task* top)
#pragma once

#include <algorithm>

#include <gclab/collectors/toolkit/trace/array_slice.hpp>
#include <gclab/core/base/cache_lines.hpp>
#include <gclab/workers/detail/leases.hpp>

namespace gclab::detail {

struct Pending {
  Task task = 0;
  Ref object;
};

struct RunEnd {
  Task* top;
  Ref last;  ///< Of those that it visited.
  int visits;
};

/// No run comes nearer than this to the end of its stretch.
inline constexpr Bytes kRunMargin = 512_B;

/// Where the objects of a run from `first` may start. They are so few that they neither overrun the stack
/// nor keep other workers waiting.
inline Span window_of_run(Ref first) {
  constexpr Bytes kReach = 4_KiB;
  const Address stretch = align_down(first.address(), Leases::kStretch);
  return {std::max(first.address() - kReach, stretch),
          std::min(first.address() + kReach, stretch + Leases::kStretch - kRunMargin)};
}
inline bool may_start_run(Ref first, Header header) {
  return header.is_small_and_plain() && first.address() < window_of_run(first).end;
}

/// A run may go either way.
template <Intent kIntent>
void fetch_ahead_of_run(Ref object) {
  constexpr Bytes kDistance = 3_KiB;
  prefetch<kIntent>(object.address() + kDistance);
  prefetch<kIntent>(object.address() - kDistance);
}

/// The task at which the run ends goes back on the stack.
template <class Run>
RunEnd follow_run(Run& run, Pending next, const Task* base, Task* top) {
  const Span window = window_of_run(next.object);
  while (true) {
    if (!run.visit(next)) [[unlikely]]
      break;
    const std::size_t slots = run.slots();
    Pending second;
    for (std::size_t index = slots; index > 2; --index) {
      if (run.leads_on(index - 1, second)) *top++ = second.task;
    }
    const bool has_second = slots > 1 && run.leads_on(1, second);
    if (slots > 0 && run.leads_on(0, next)) {
      if (has_second) *top++ = second.task;
    } else if (has_second) {
      next = second;
    } else if (top != base && !ArraySlice::is_slice(top[-1])) [[likely]] {
      next.task = *--top;
      next.object = run.object_of(next.task);
    } else {
      return run.end(top);
    }
    if (next.object.address() - window.start >= window.size()) [[unlikely]]
      break;
  }
  *top++ = next.task;
  return run.end(top);
}

}  // namespace gclab::detail
