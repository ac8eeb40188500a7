// What a thread's stack and registers held when it last stopped, as far as that points into a heap.
//
// The thread takes this copy itself, before it counts as stopped. So it may go on using its stack in a
// blocking region, where the compiler could move a reference out of the way of another thread's scan.
#pragma once

#include <span>
#include <vector>

#include <gclab/core/base/units.hpp>

namespace gclab::detail {

/// Adds the aligned words of `memory` that lie in `wanted`.
void gather_words(Span memory, Span wanted, std::vector<Address>& words);

class GCLAB_API NativeStack {
 public:
  explicit NativeStack(Span heap) : heap_{heap} {}

  /// Empty is the thread's own.
  void switch_to(Span stack) { other_ = stack; }
  void scan() noexcept;
  std::span<const Address> words() const { return words_; }

 private:
  void scan_callers();

  Span heap_;
  Span other_;
  std::vector<Address> words_;
};

}  // namespace gclab::detail
