// A range of the heap that any number of threads fill from the bottom by bumping one pointer.
//
// Invariant: in a pause, the memory from bottom to top is objects and filler, end to end.
#pragma once

#include <algorithm>
#include <atomic>

#include <gclab/core/events/events.hpp>
#include <gclab/core/object/header.hpp>
#include <gclab/core/os/simulator.hpp>

namespace gclab {

class Space {
 public:
  Space() = default;
  explicit Space(Span range) { reset(range); }

  Address bottom() const { return bottom_; }
  // Relaxed: the top only divides memory among threads, and publishes none of its contents.
  Address top() const { return {top_.load(std::memory_order_relaxed)}; }
  // Acquire, paired with set_end(): whoever sees a larger space also sees it committed.
  Address end() const { return {end_.load(std::memory_order_acquire)}; }

  Span range() const { return {bottom_, end()}; }
  Span used_span() const { return {bottom_, top()}; }
  Bytes capacity() const { return end() - bottom_; }
  Bytes used() const { return top() - bottom_; }
  Bytes free() const { return capacity() - used(); }
  bool empty() const { return top() == bottom_; }
  /// As a generation by itself, for Collector::usage().
  SpaceUsage usage(SpaceRole role) const { return {role, range(), top(), range()}; }

  /// As much of `preferred` as there is, or nothing if that is below `minimum`. Any thread.
  Span claim(Bytes minimum, Bytes preferred) {
    // Acquire and release, with retract(): memory that one thread gave back, another may write.
    Address start{top_.load(std::memory_order_acquire)};
    while (true) {
      const Bytes size = std::min(end() - start, std::max(minimum, preferred));
      if (size < minimum) return {};
      note_shared_write(&top_, "the top of a space");
      if (top_.compare_exchange_weak(start.bits, (start + size).bits, std::memory_order_acq_rel)) {
        return Span::of(start, size);
      }
    }
  }
  Span claim(Bytes size) { return claim(size, size); }

  /// Takes back the unused end of a claim, if nothing was claimed after it. Any thread.
  bool retract(Span unused) {
    return top_.compare_exchange_strong(unused.end.bits, unused.start.bits, std::memory_order_acq_rel);
  }

  /// Growing is safe beside claims; shrinking needs a pause.
  void set_end(Address end) { end_.store(end.bits, std::memory_order_release); }

  // Only while no thread claims.
  void set_top(Address top) { top_.store(top.bits, std::memory_order_relaxed); }
  void clear() { set_top(bottom_); }
  void reset(Span range) {
    bottom_ = range.start;
    set_end(range.end);
    clear();
  }

 private:
  Address bottom_;
  std::atomic<std::uintptr_t> top_{0};
  std::atomic<std::uintptr_t> end_{0};
};

}  // namespace gclab
