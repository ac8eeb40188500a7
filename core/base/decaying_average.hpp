// A predictor: a decaying mean, plus some decaying deviations so that it errs high.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <gclab/core/base/units.hpp>

namespace gclab {

class DecayingAverage {
 public:
  /// The first `warm_up` samples weigh more, or the starting value of zero would linger.
  explicit DecayingAverage(unsigned weight_percent, unsigned padding = 0, unsigned warm_up = 100)
      : weight_percent_{weight_percent}, padding_{padding}, warm_up_{warm_up} {}

  void add(double sample, bool moves_deviation = true) {
    const std::uint64_t even_percent = ++count_ <= warm_up_ ? 100 / count_ : 0;
    const double weight = static_cast<double>(std::max<std::uint64_t>(weight_percent_, even_percent)) / 100;
    mean_ += weight * (sample - mean_);
    if (moves_deviation) deviation_ += weight * (std::abs(sample - mean_) - deviation_);
  }
  /// A size of zero lowers the mean and leaves the deviation alone.
  void add(Bytes sample) { add(real(sample), sample != 0_B); }

  std::uint64_t count() const { return count_; }
  double mean() const { return mean_; }
  double padded() const { return mean_ + padding_ * deviation_; }
  Bytes padded_bytes() const { return whole_bytes(padded()); }

 private:
  unsigned weight_percent_;
  unsigned padding_;
  unsigned warm_up_;
  std::uint64_t count_ = 0;
  double mean_ = 0;
  double deviation_ = 0;
};

}  // namespace gclab
