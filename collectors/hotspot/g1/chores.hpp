// Work on many regions, which any number of workers share, and which stops within microseconds for a pause.
#pragma once

#include "regions.hpp"

namespace gclab::g1 {

class Chores {
 public:
  /// Does a little of `rest`, at its start, and returns how far it came.
  using Advance = FunctionRef<Address(Worker&, Region&, Span rest)>;
  static constexpr Bytes kLittle = 64_KiB;

  Chores() = default;
  /// All that they now hold.
  explicit Chores(const std::vector<Region*>& regions) {
    for (Region* const region : regions) chores_.push_back({region, region->space.used_span()});
  }

  void forget_free_regions() {
    std::erase_if(chores_, [](const Chore& chore) { return chore.region->role == Role::kFree; });
  }

  /// Makes some progress, and more until `must_yield()`. True when all is done.
  bool step(Workers& workers, const char* name, FunctionRef<bool()> must_yield, Advance advance) {
    workers.for_each({name, Staff::kAll}, chores_.size(), [&](Worker& worker, std::size_t index) {
      auto& [region, rest] = chores_[index];
      for (bool first = index == 0; !rest.empty() && (std::exchange(first, false) || !must_yield());)
        rest.start = advance(worker, *region, rest);
    });
    std::erase_if(chores_, [](const Chore& chore) { return chore.rest.empty(); });
    return chores_.empty();
  }

  static Span little_of(Span rest) { return {rest.start, std::min(rest.start + kLittle, rest.end)}; }

 private:
  struct Chore {
    Region* region;
    Span rest;
  };

  std::vector<Chore> chores_;
};

}  // namespace gclab::g1
