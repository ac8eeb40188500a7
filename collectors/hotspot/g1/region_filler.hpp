// Room for one purpose: for mutators in eden, or for workers in survivor or old regions. Any thread.
#pragma once

#include <functional>

#include "regions.hpp"

namespace gclab::g1 {

class RegionFiller final : public Promoter, public RegionCursor<Region> {
 public:
  /// `take` gives an empty region, or null.
  RegionFiller(Regions& regions, std::function<Region*()> take) : regions_{regions}, take_{std::move(take)} {}

  /// Neither size is over half a region, so a new one is left with more room than the last had.
  Span claim(Bytes minimum, Bytes preferred) override {
    if (const Span memory = RegionCursor::claim(minimum, preferred); !memory.empty()) return memory;
    regions_.forced().delay(RaceWindow::kExpansion);
    return claim_in_next(minimum, preferred, std::ref(take_));
  }

  void give_back(Span unused) override {
    if (!regions_.at(unused.start).space.retract(unused)) regions_.starts().fill(unused);
  }

 private:
  Regions& regions_;
  std::function<Region*()> take_;
};

}  // namespace gclab::g1
