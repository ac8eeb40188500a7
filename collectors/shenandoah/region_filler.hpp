// Hands out room for one purpose, from a region at a time. Any thread.
#pragma once

#include "regions.hpp"

namespace gclab::shenandoah {

class RegionFiller final : public Promoter {
 public:
  RegionFiller(Regions& regions, Purpose purpose) : regions_{regions}, purpose_{purpose} {}

  Span claim(Bytes minimum, Bytes preferred) override { return claim(purpose_, minimum, preferred); }
  Span claim(Purpose purpose, Bytes minimum, Bytes preferred) {
    const auto take = [&] {
      Region* const region = regions_.take(purpose, minimum);
      const std::scoped_lock lock{noting_};
      if (region != nullptr) taken_.push_back(region);
      return region;
    };
    if (regions_.is_humongous(minimum)) {
      Region* const region = take();
      return region != nullptr ? region->space.claim(minimum, preferred) : Span{};
    }
    const Span room = cursor_.claim(minimum, preferred);
    return room.empty() ? cursor_.claim_in_next(minimum, preferred, take) : room;
  }

  void give_back(Span unused) override {
    if (!regions_.at(unused.start).space.retract(unused)) fill(unused);
  }

  Bytes unclaimed() const {
    const Region* const region = cursor_.current();
    return region != nullptr ? region->space.free() : 0_B;
  }

  // While no thread claims.

  /// Returns those that it has taken since the last call, and will fill them no further.
  RegionList retire() {
    go_on_in(nullptr);
    return std::exchange(taken_, {});
  }
  void go_on_in(Region* region) { cursor_.go_on_in(region); }

 private:
  Regions& regions_;
  const Purpose purpose_;
  RegionCursor<Region> cursor_;
  std::mutex noting_;
  RegionList taken_;
};

}  // namespace gclab::shenandoah
