// An LXR whose background thread steps when a test says. Unless a test turns the verifier off, that
// recomputes the counts in every collection.
#pragma once

#include <gclab/collectors/lxr/lxr.hpp>

#include "support/line_heap.hpp"

namespace gclab::test {

/// A trace starts in each pause that finds none under way.
inline const std::string kAlwaysTracing = "-XX:LXRWastagePercent=0 ";

/// Large, so that it is freed whole. It refers to itself.
inline Ref new_cycle(TestHeap& heap) {
  const Ref array = heap.mutator().allocate_references(10'000);
  heap.mutator().store(array, 0, array);
  return array;
}

/// Fills the lowest free lines with objects that survive there, and whose words all read `word`.
inline Ref overwrite_free_lines(TestHeap& heap, std::uint32_t word) {
  constexpr std::size_t kCount = 8000;
  Mutator& mutator = heap.mutator();
  const Local arrays{mutator, mutator.allocate_references(kCount)};
  for (std::size_t index = 0; index < kCount; ++index) {
    mutator.store(arrays, index, mutator.allocate_array<std::uint32_t>(54));
    std::ranges::fill(Mutator::elements<std::uint32_t>(mutator.load(arrays, index)), word);
  }
  heap.collect_young();
  return arrays.get();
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
