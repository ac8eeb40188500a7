// A DecayingAverage of sizes. A sample of zero lowers the mean and leaves the deviation alone.
#pragma once

#include <gclab/collectors/toolkit/averages/decaying_average.hpp>
#include <gclab/core/base/units.hpp>

namespace gclab {

class PaddedAverage {
 public:
  PaddedAverage(unsigned weight_percent, unsigned padding) : average_{weight_percent, padding} {}

  void add(Bytes sample) { average_.add(real(sample), sample != 0_B); }
  Bytes padded() const { return whole_bytes(average_.padded()); }

 private:
  DecayingAverage average_;
};

}  // namespace gclab
