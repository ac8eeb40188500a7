// Hands out the room of one region after another, to any number of threads. A region that it has left keeps
// its top, and needs no filler.
#pragma once

#include <gclab/core/memory/space.hpp>
#include <gclab/core/os/mutex.hpp>

namespace gclab {

/// A Region has a member `Space space`.
template <class Region>
class RegionCursor {
 public:
  /// Empty if it has no region, or that has no room.
  Span claim(Bytes minimum, Bytes preferred) const {
    Region* const region = current();
    return region != nullptr ? region->space.claim(minimum, preferred) : Span{};
  }

  /// After that has failed. `take()` gives an empty region, or null, and runs on one thread at a time.
  Span claim_in_next(Bytes minimum, Bytes preferred, auto take) {
    const std::scoped_lock lock{replacing_};
    if (const Span room = claim(minimum, preferred); !room.empty()) return room;
    Region* const next = take();
    if (next == nullptr) return {};
    const Span room = next->space.claim(minimum, preferred);
    // Release, paired with current(): whoever finds the region finds it set up.
    current_.store(next, std::memory_order_release);
    return room;
  }

  Region* current() const { return current_.load(std::memory_order_acquire); }
  /// While no thread claims.
  void go_on_in(Region* region) { current_.store(region, std::memory_order_relaxed); }

 private:
  Mutex replacing_{"the lock for taking the next region"};
  std::atomic<Region*> current_{nullptr};
};

}  // namespace gclab
