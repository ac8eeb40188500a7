// Heaps of blocks and lines: how to fragment one, and an LXR whose background thread steps when a test says.
#pragma once

#include <set>

#include <gclab/collectors/lxr/lxr.hpp>

#include "support/concurrent_heap.hpp"

namespace gclab::test {

inline const std::string kLineHeap = "-Xms16m -Xmx16m -XX:+ZapUnusedHeapArea ";
inline const std::string kUnverified = "-XX:-VerifyBeforeGC -XX:-VerifyAfterGC ";

inline auto every_line_collector() {
  return testing::Values(kImmix, kStickyImmix + "-XX:-UseCompressedOops ", kLxr);
}

inline Bytes used(TestHeap& heap) { return heap.usage().young_used() + heap.usage().old_used(); }

/// An array of nodes whose values are their indices.
inline Ref new_nodes(TestHeap& heap, std::size_t count) {
  const Local nodes{heap.mutator(), heap.mutator().allocate_references(count)};
  for (std::size_t index = 0; index < count; ++index)
    heap.mutator().store(nodes, index, heap.new_node(static_cast<std::int64_t>(index)));
  return nodes.get();
}

/// Old nodes, of which one in `period` is left, as a trace has just found.
inline Ref new_sparse_nodes(TestHeap& heap, std::size_t count, std::size_t period) {
  const Local nodes{heap.mutator(), new_nodes(heap, count)};
  heap.collect_full();
  heap.thin(nodes, period);
  heap.collect_full();
  return nodes.get();
}

/// Those in which the array's objects start.
inline std::set<Address> grains_of(TestHeap& heap, Operand array, Bytes grain) {
  std::set<Address> grains;
  for (std::size_t index = 0; index < heap.mutator().reference_count(array); ++index) {
    if (const Ref object = heap.mutator().load(array, index))
      grains.insert(align_down(object.address(), grain));
  }
  return grains;
}

struct Steps {
  static constexpr long kAny = 1L << 60;

  std::atomic<long> mark{0};
  std::atomic<long> reclaim{0};

  Registry registry() {
    Registry all = builtin_collectors();
    lxr::add_to(all, "stepped", {[this](std::string_view phase) {
                  std::atomic<long>& left = phase == "mark" ? mark : reclaim;
                  return left > 0 && left-- > 0;
                }});
    return all;
  }
};

/// Its pauses do all the reclaiming unless the flags say otherwise, and nothing is marked until a test allows
/// it.
class LxrHeap : public Steps, public ConcurrentHeap {
 public:
  explicit LxrHeap(const std::string& flags = "")
      : ConcurrentHeap{
            "-XX:GCCollector=stepped -XX:ParallelGCThreads=1 -XX:-LXRLazyDecrements -XX:+VerifyDuringGC "
            "-XX:LXRWastagePercent=100 " +
                kLineHeap + flags,
            {},
            registry()} {
    if (flags.find("+LXRLazyDecrements") == std::string::npos) reclaim = kAny;
  }

  /// Each is at most 128 objects, or a slice of an array.
  void mark_steps(long steps) {
    mark = steps;
    await([this] { return mark == 0; });
  }
  /// Lets the trace under way catch up, and collects until it has ended.
  void finish_trace() {
    const auto ended = completed_cycles();
    mark = kAny;
    for (const auto paused = journal().count("final-mark"); journal().count("final-mark") == paused;) {
      std::this_thread::sleep_for(std::chrono::milliseconds{1});
      collect_young();
    }
    mark = 0;
    await([&] { return completed_cycles() > ended; });
  }
  std::ptrdiff_t completed_cycles() const {
    return std::ranges::count(journal().phases(), true, &ConcurrentPhase::completes_cycle);
  }
};

}  // namespace gclab::test
