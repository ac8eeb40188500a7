// Hands out room for one purpose, from a region at a time. Any thread.
#pragma once

#include "regions.hpp"

namespace gclab::shenandoah {

class RegionFiller final : public Promoter {
 public:
  RegionFiller(Regions& regions, Purpose purpose) : regions_{regions}, purpose_{purpose} {}

  Span claim(Bytes minimum, Bytes preferred) override { return claim(purpose_, minimum, preferred); }
  Span claim(Purpose purpose, Bytes minimum, Bytes preferred) {
    const bool is_humongous = regions_.is_humongous(minimum);
    if (const Span room = is_humongous ? Span{} : claim_in_current(minimum, preferred); !room.empty())
      return room;
    const std::scoped_lock lock{mutex_};
    if (const Span room = is_humongous ? Span{} : claim_in_current(minimum, preferred); !room.empty())
      return room;
    Region* const region = regions_.take(purpose, minimum);
    if (region == nullptr) return {};
    taken_.push_back(region);
    const Span room = region->space.claim(minimum, preferred);
    if (!is_humongous) current_.store(region, std::memory_order_release);
    return room;
  }
  void give_back(Span unused) override {
    if (!regions_.at(unused.start).space.retract(unused)) fill(unused);
  }

  Bytes unclaimed() const {
    const Region* const region = current_.load(std::memory_order_acquire);
    return region != nullptr ? region->space.free() : 0_B;
  }

  // While no thread claims.

  /// Returns those that it has taken since the last call, and will fill them no further.
  RegionList retire() {
    go_on_in(nullptr);
    return std::exchange(taken_, {});
  }
  void go_on_in(Region* region) { current_.store(region, std::memory_order_relaxed); }

 private:
  Span claim_in_current(Bytes minimum, Bytes preferred) const {
    // Acquire, paired with claim(): the region's space and traits are set.
    Region* const region = current_.load(std::memory_order_acquire);
    return region != nullptr ? region->space.claim(minimum, preferred) : Span{};
  }

  Regions& regions_;
  const Purpose purpose_;
  std::atomic<Region*> current_{nullptr};
  std::mutex mutex_;
  RegionList taken_;
};

}  // namespace gclab::shenandoah
