// The young generation as roots of the old one. A space can be walked only from an object's start, so
// mutators note where their TLABs begin, and workers share eden at those places.
#pragma once

#include <atomic>
#include <vector>

#include <gclab/plugin.hpp>

namespace gclab::cms {

class YoungRoots {
 public:
  explicit YoungRoots(YoungSpaces& young) : young_{young}, starts_(young.reserved().size() / kGrain + 1) {}

  /// Any mutator, for what it has been given anywhere in the heap. Relaxed: any start in the grain will do.
  void note_allocation(Address start) {
    if (young_.eden().space().range().contains(start))
      starts_[(start - young_.reserved().start) / kGrain].store(start, std::memory_order_relaxed);
  }

  /// When young objects move.
  void forget() {
    for (auto& start : committed()) start.store({}, std::memory_order_relaxed);
  }

  /// In a pause: all young objects, in runs that each start with one. The uncut survivors come first.
  std::vector<Span> runs() {
    std::vector<Span> runs{young_.from().used_span(), young_.to().used_span()};
    Span rest = young_.eden().space().used_span();
    for (const auto& noted : committed()) {
      if (const Address start = noted.load(std::memory_order_relaxed); rest.contains(start))
        runs.push_back({std::exchange(rest.start, start), start});
    }
    runs.push_back(rest);
    std::erase_if(runs, [](Span run) { return run.empty(); });
    return runs;
  }

 private:
  static constexpr Bytes kGrain = 256_KiB;

  std::span<std::atomic<Address>> committed() {
    return std::span{starts_}.first(young_.eden().capacity() / kGrain + 1);
  }

  YoungSpaces& young_;
  std::vector<std::atomic<Address>> starts_;
};

}  // namespace gclab::cms
