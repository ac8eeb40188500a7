// Hands out the room of one region after another, to any number of threads: mutators in eden, and workers in
// survivor and old regions. A region that it has left keeps its top, and needs no filler.
#pragma once

#include <functional>

#include "regions.hpp"

namespace gclab::g1 {

class RegionFiller final : public Promoter {
 public:
  /// `take` gives an empty region, or null.
  RegionFiller(Regions& regions, std::function<Region*()> take) : regions_{regions}, take_{std::move(take)} {}

  /// Neither size is over half a region, so a new one is left with more room than the last had.
  Span claim(Bytes minimum, Bytes preferred) override {
    if (const Span memory = claim_in_current(minimum, preferred); !memory.empty()) return memory;
    regions_.forced().delay(RaceWindow::kExpansion);
    const std::scoped_lock lock{replacing_};
    if (const Span memory = claim_in_current(minimum, preferred); !memory.empty()) return memory;
    Region* const next = take_();
    if (next == nullptr) return {};
    const Span memory = next->space.claim(minimum, preferred);
    // Release, paired with current(): whoever finds the region finds its role and zones set.
    current_.store(next, std::memory_order_release);
    return memory;
  }

  void give_back(Span unused) override {
    if (!regions_.at(unused.start).space.retract(unused)) regions_.starts().fill(unused);
  }

  Region* current() const { return current_.load(std::memory_order_acquire); }
  /// In a pause.
  void go_on_in(Region* region) { current_.store(region, std::memory_order_relaxed); }

 private:
  Span claim_in_current(Bytes minimum, Bytes preferred) const {
    Region* const region = current();
    return region != nullptr ? region->space.claim(minimum, preferred) : Span{};
  }

  Regions& regions_;
  std::function<Region*()> take_;
  std::mutex replacing_;
  std::atomic<Region*> current_{nullptr};
};

}  // namespace gclab::g1
