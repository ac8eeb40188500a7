// HotSpot's predictor: a decaying mean, plus some decaying deviations so that it errs high.
#pragma once

#include <algorithm>
#include <cmath>

#include <gclab/core/units.hpp>

namespace gclab {

class PaddedAverage {
 public:
  PaddedAverage(unsigned weight_percent, unsigned padding)
      : weight_percent_{weight_percent}, padding_{padding} {}

  void add(Bytes sample) {
    // The first samples weigh more, or the starting value of zero would linger.
    const double weight =
        static_cast<double>(std::max<std::uint64_t>(weight_percent_, 100 / ++samples_)) / 100;
    const auto value = static_cast<double>(sample.count);
    mean_ += weight * (value - mean_);
    if (sample != 0_B) deviation_ += weight * (std::abs(value - mean_) - deviation_);
  }

  Bytes padded() const { return {static_cast<std::size_t>(std::min(mean_ + padding_ * deviation_, 0x1p62))}; }

 private:
  unsigned weight_percent_;
  unsigned padding_;
  std::uint64_t samples_ = 0;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace gclab
