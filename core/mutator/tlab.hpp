// A mutator's allocation buffer. It is zeroed a little ahead of allocation, so the fast path writes only
// a header and finds the rest of the object already in the cache.
//
// Invariant: top <= zeroed <= end, and the memory from top to zeroed is zero.
#pragma once

#include <algorithm>
#include <cstring>

#include <gclab/core/base/cache_lines.hpp>
#include <gclab/core/object/header.hpp>

namespace gclab::detail {

class Tlab {
 public:
  /// An object that is larger always takes the slow path.
  static constexpr Bytes kZeroingStep = 1_KiB;

  /// `size` is at most Header::kMaxSize, so the sum cannot wrap.
  bool has_zeroed(Bytes size) const { return top_ + size <= zeroed_; }
  Address take(Bytes size) {
    const Address object = top_;
    top_ += size;
    return object;
  }

  Bytes free() const { return end_ - top_; }

  /// Makes has_zeroed(size) true. Needs size <= free().
  void zero_ahead(Bytes size) {
    const Address until = std::min(align_up(top_ + size, kZeroingStep), end_);
    if (until <= zeroed_) return;
    std::memset(zeroed_.as<void>(), 0, (until - zeroed_).count);
    zeroed_ = until;
    // Fetches the step after the next while the mutator works, so that zeroing it will not wait for memory.
    prefetch_lines(Span::of(until + kZeroingStep, kZeroingStep));
  }

  /// Zeroes nothing ahead, so that the next allocation takes the slow path too. Needs size <= free().
  void zero_exactly(Bytes size) {
    std::memset(top_.as<void>(), 0, size.count);
    zeroed_ = top_ + size;
  }

  /// Leaves what remains as filler, and goes on in `buffer`.
  void replace(Span buffer) {
    fill({top_, end_});
    top_ = zeroed_ = buffer.start;
    end_ = buffer.end;
  }

 private:
  Address top_;
  Address zeroed_;
  Address end_;
};

}  // namespace gclab::detail
