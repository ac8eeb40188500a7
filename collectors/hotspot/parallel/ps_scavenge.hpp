// PSScavenge: all workers copy, into buffers of a fixed size. It keeps no age table, so only the adaptive
// policy moves its tenuring threshold.
#pragma once

#include <gclab/collectors/hotspot/adaptive/size_policy.hpp>
#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab {

class PSScavenge final : public Young {
 public:
  explicit PSScavenge(Generations& generations)
      : generations_{generations},
        settings_{.tenuring_threshold = fixed_tenuring_threshold(generations.heap().flags)
                                            .value_or(generations.heap().sizes.max_tenuring_threshold),
                  .threshold_is_negotiable = true,
                  .survivor_buffer = kWord * *generations.flags().young_plab_words,
                  .promotion_buffer = kWord * *generations.flags().old_plab_words,
                  .cards_per_task = kCardsPerStripe} {}

  bool collect(CollectionScope& collection) override {
    if (generations_.scavenge(collection, settings_).failed) return false;
    collection.event().tenuring_threshold = settings_.tenuring_threshold;
    return true;
  }

 private:
  static constexpr std::size_t kCardsPerStripe = 128;

  Generations& generations_;
  Generations::Scavenge settings_;
};

}  // namespace gclab
