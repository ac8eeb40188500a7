// How many workers a machine gets when no flag says, and how many of them a collection uses.
#pragma once

#include <algorithm>
#include <cstddef>

namespace gclab {

inline constexpr unsigned kMaxWorkers = 1024;

/// HotSpot's rule: one per CPU up to 8, then five for every eight more.
constexpr unsigned default_worker_count(unsigned cpus) { return cpus <= 8 ? cpus : 8 + (cpus - 8) * 5 / 8; }

/// HotSpot's rule under UseDynamicNumberOfGCThreads: two for each mutator, or what the heap's size calls for
/// if that is more, and at least two. The count rises at once and falls by halves.
constexpr unsigned dynamic_worker_count(unsigned total, unsigned previous, std::size_t mutators,
                                        std::size_t for_the_heap) {
  const auto wanted = static_cast<unsigned>(
      std::min<std::size_t>(std::max({std::size_t{2}, 2 * mutators, for_the_heap}), total));
  return std::max(wanted, (previous + wanted) / 2);
}

}  // namespace gclab
