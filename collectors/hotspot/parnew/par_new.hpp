// ParNew: DefNew's decisions on all workers. Its survivor buffers follow how much has survived lately.
#pragma once

#include <gclab/collectors/hotspot/generational/age_table.hpp>
#include <gclab/collectors/hotspot/generational/parts.hpp>
#include <gclab/core/base/decaying_average.hpp>

namespace gclab {

class ParNew final : public Young {
 public:
  explicit ParNew(Generations& generations) : generations_{generations} {}

  bool collect(CollectionScope& collection) override {
    const GenerationFlags& flags = generations_.flags();
    const bool succeeded = ages_.scavenge(collection, {.survivor_buffer = survivor_buffer_,
                                                       .promotion_buffer = kWord * *flags.old_plab_words,
                                                       .cards_per_task = *flags.cards_per_stride_chunk});
    if (succeeded && *flags.resize_plab) resize_survivor_buffer();
    return succeeded;
  }

 private:
  /// A worker's last buffer is half empty on average, so this many each waste about 1% of the survivors.
  static constexpr std::size_t kTargetRefills = 50;
  static constexpr unsigned kLatestWeightPercent = 75;
  static constexpr Bytes kMinBuffer = 2_KiB;

  void resize_survivor_buffer() {
    survived_.add(generations_.young().from().used());
    survivor_buffer_ = std::max(
        kMinBuffer,
        align_down(survived_.padded_bytes() / (generations_.workers().active() * kTargetRefills), kWord));
  }

  Generations& generations_;
  AgeTable ages_{generations_};
  DecayingAverage survived_{kLatestWeightPercent};
  Bytes survivor_buffer_ = kWord * *generations_.flags().young_plab_words;
};

}  // namespace gclab
