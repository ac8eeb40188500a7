// A mutator's allocation buffer. It is zeroed a little ahead of allocation, so the fast path writes only
// a header and finds the rest of the object already in the cache.
//
// Invariant: top <= limit <= end, and the memory from top to limit is zero. The fast paths have the first
// two.
#pragma once

#include <algorithm>
#include <cstring>

#include <gclab/core/mutator/fast_paths.h>
#include <gclab/core/object/header.hpp>

namespace gclab::detail {

class Tlab {
 public:
  explicit Tlab(gclab_fast_paths& paths) : paths_{paths} {}

  Bytes free() const { return end_ - top(); }

  /// Zeroed memory, with less than `step` more for the fast path. Needs size <= free().
  Span take(Bytes size, Bytes step) {
    const Span object = Span::of(top(), size);
    const Address zeroed{paths_.limit};
    const Address until = std::min(align_up(object.end, step), end_);
    paths_.top = object.end.bits;
    if (until <= zeroed) return object;
    std::memset(zeroed.as<void>(), 0, (until - zeroed).count);
    paths_.limit = until.bits;
    return object;
  }

  /// Leaves what remains as filler, and goes on in `buffer`.
  void replace(Span buffer) {
    fill({top(), end_});
    paths_.top = paths_.limit = buffer.start.bits;
    end_ = buffer.end;
  }

 private:
  Address top() const { return {paths_.top}; }

  gclab_fast_paths& paths_;
  Address end_;
};

}  // namespace gclab::detail
