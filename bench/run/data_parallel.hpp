// oneTBB, for plain loops outside any collection. It is in one file, since its headers are slow to compile.
#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include <gclab/core/base/function_ref.hpp>

namespace gclab::bench {

/// While the result lives, oneTBB may run more threads than there are CPUs, as ParallelGCThreads may ask of
/// it.
std::shared_ptr<void> lift_tbb_thread_limit();

/// Calls `body(begin, end)` on ranges that together are [0, count). One below `grain` is not split.
void for_ranges(std::size_t count, std::size_t grain, FunctionRef<void(std::size_t, std::size_t)> body);

/// oneTBB's own sort is not stable.
template <class T, class Less>
void stable_sort_in_parallel(std::span<T> items, Less less) {
  constexpr std::size_t kFirstRun = 1 << 16;
  const auto at = [&](std::size_t index) { return items.begin() + std::min(index, items.size()); };
  const auto for_runs = [&](std::size_t length, auto action) {
    for_ranges((items.size() + length - 1) / length, 1, [&](std::size_t begin, std::size_t end) {
      for (std::size_t run = begin; run < end; ++run) action(run * length);
    });
  };
  for_runs(kFirstRun, [&](std::size_t start) { std::stable_sort(at(start), at(start + kFirstRun), less); });
  for (std::size_t half = kFirstRun; half < items.size(); half *= 2) {
    for_runs(2 * half, [&](std::size_t start) {
      std::inplace_merge(at(start), at(start + half), at(start + 2 * half), less);
    });
  }
}

}  // namespace gclab::bench
