// A Shenandoah whose background thread a test can hold at the start of any phase.
#pragma once

#include <gclab/collectors/shenandoah/shenandoah.hpp>

#include "support/concurrent_heap.hpp"

namespace gclab::test {

inline const std::string kAggressive = "-XX:ShenandoahGCHeuristics=aggressive ";
/// Those of a cycle that evacuates, in their order.
inline constexpr std::array kCyclePhases{"reset",    "mark",   "clear-references", "choose",
                                         "evacuate", "update", "cleanup"};

struct PhaseGate {
  /// Both are literals, or null.
  std::atomic<const char*> closed_at;
  std::atomic<const char*> held_at{nullptr};

  Registry registry() {
    Registry all = builtin_collectors();
    shenandoah::add_to(all, "gated", {[this](std::string_view phase) {
                         const char* const closed = closed_at;
                         const bool holds = closed != nullptr && phase == closed;
                         held_at = holds ? closed : nullptr;
                         return !holds;
                       }});
    return all;
  }
};

/// By default it would run cycles back to back, but waits at the start of the first.
class ShenandoahHeap : PhaseGate, public ConcurrentHeap {
 public:
  explicit ShenandoahHeap(const std::string& flags = kAggressive, const char* phase = "reset")
      : PhaseGate{phase},
        ConcurrentHeap{
            "-XX:GCCollector=gated -XX:ParallelGCThreads=2 -Xms16m -Xmx16m -XX:+VerifyDuringGC "
            "-XX:+ZapUnusedHeapArea " +
                flags,
            {},
            registry()} {}

  /// It must differ from the one that the thread is held at.
  void run_to(const char* phase) {
    closed_at = phase;
    await([&] { return held_at == phase; });
  }
  void run_cycles(int count = 1) {
    while (count-- > 0) {
      run_to("cleanup");
      run_to("reset");
    }
  }
  void close_at(const char* phase) { closed_at = phase; }

  /// What the slot holds, without the load barrier.
  Ref peek(Operand object, std::size_t index) {
    return detail::Internals::runtime(heap()).context.memory.format().read(object.get(), index);
  }
  /// A node whose left child is a node with that value.
  Ref new_parent_of(std::int64_t value) {
    const Local parent{mutator(), new_node(0)};
    mutator().store(parent, kLeft, new_node(value));
    return parent.get();
  }
};

}  // namespace gclab::test
