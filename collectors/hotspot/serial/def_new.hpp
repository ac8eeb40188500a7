// DefNew: one thread copies. It needs no atomic operation and no buffers, so it wastes no room.
#pragma once

#include <gclab/collectors/hotspot/generational/age_table.hpp>
#include <gclab/collectors/hotspot/generational/parts.hpp>

namespace gclab {

class DefNew final : public Young {
 public:
  explicit DefNew(Generations& generations) : ages_{generations} {}

  bool collect(CollectionScope& collection) override {
    return ages_.scavenge(collection, {.survivor_buffer = Evacuation::kUnbuffered,
                                       .promotion_buffer = Evacuation::kUnbuffered,
                                       .cards_per_task = kCardsBetweenDrains,
                                       .staff = Staff::kOne});
  }

 private:
  /// One pass over the cards, with stops to follow their slots while those are still in the cache.
  static constexpr std::size_t kCardsBetweenDrains = 512;

  AgeTable ages_;
};

}  // namespace gclab
