// The allocator: the free runs of the heap, in bins by the power of two below their size. A mutator takes a
// whole hole as its TLAB, and so bumps a pointer even in a heap that never moves.
//
// Invariant: every hole is a filler object, so that the heap can be walked.
#pragma once

#include <array>
#include <bit>
#include <mutex>
#include <vector>

#include <gclab/plugin.hpp>

namespace marksweep {

using namespace gclab;

class Holes {
 public:
  explicit Holes(Bytes smallest) : smallest_{smallest} {}

  /// As much of `preferred` as one hole has, and at least `minimum`; or nothing. Any thread.
  Span take(Bytes minimum, Bytes preferred) {
    const std::scoped_lock lock{mutex_};
    const Span hole = remove_fit(minimum);
    if (hole.empty()) return {};
    const Span taken = Span::of(hole.start, std::min(hole.size(), std::max(minimum, preferred)));
    add({taken.end, hole.end});
    return taken;
  }

  // The rest is for pauses.

  void clear() {
    for (std::vector<Span>& bin : bins_) bin.clear();
  }

  /// One that is too small to be worth a list entry waits until a neighbour dies.
  void add(Span hole) {
    fill(hole);
    if (hole.size() >= smallest_) bins_[bin_of(hole.size())].push_back(hole);
  }

  FreeBlocks figures() const {
    BlockFigures all;
    double squares = 0;
    for (const std::vector<Span>& bin : bins_) {
      for (const Span hole : bin) {
        all = {all.total + hole.size(), std::max(all.largest, hole.size()), all.count + 1};
        squares += square(hole.size());
      }
    }
    return {.indexed = all, .fragmentation = all.count == 0 ? 0 : 1 - squares / square(all.total)};
  }

 private:
  static std::size_t bin_of(Bytes size) { return std::bit_width(size.count) - 1; }
  static double square(Bytes size) {
    return static_cast<double>(size.count) * static_cast<double>(size.count);
  }

  /// Small holes first, to spare the large ones. Only the size's own bin has holes that are too small, so
  /// searching it is the last resort.
  Span remove_fit(Bytes size) {
    for (std::size_t bin = bin_of(size); bin < bins_.size(); ++bin) {
      if (!bins_[bin].empty() && bins_[bin].back().size() >= size)
        return remove(bins_[bin], bins_[bin].back());
    }
    for (Span& hole : bins_[bin_of(size)]) {
      if (hole.size() >= size) return remove(bins_[bin_of(size)], hole);
    }
    return {};
  }

  static Span remove(std::vector<Span>& bin, Span& hole) {
    const Span removed = std::exchange(hole, bin.back());
    bin.pop_back();
    return removed;
  }

  Bytes smallest_;
  std::mutex mutex_;
  std::array<std::vector<Span>, 64> bins_;
};

}  // namespace marksweep
