// HotSpot's predictor: a decaying mean, plus some decaying deviations so that it errs high.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gclab {

class DecayingAverage {
 public:
  explicit DecayingAverage(unsigned weight_percent, unsigned padding = 0)
      : weight_percent_{weight_percent}, padding_{padding} {}

  void add(double sample, bool moves_deviation = true) {
    // The first samples weigh more, or the starting value of zero would linger.
    const double weight = static_cast<double>(std::max<std::uint64_t>(weight_percent_, 100 / ++count_)) / 100;
    mean_ += weight * (sample - mean_);
    if (moves_deviation) deviation_ += weight * (std::abs(sample - mean_) - deviation_);
  }

  std::uint64_t count() const { return count_; }
  double mean() const { return mean_; }
  double padded() const { return mean_ + padding_ * deviation_; }

 private:
  unsigned weight_percent_;
  unsigned padding_;
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace gclab
