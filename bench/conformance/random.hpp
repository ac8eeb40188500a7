// The kit's random numbers. A seed gives the same choices with every standard library.
#pragma once

#include <cstdint>
#include <random>

namespace gclab::bench::conformance {

class Random {
 public:
  /// Each stream of a seed is a sequence of its own.
  Random(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq halves{seed, seed >> 32, stream, stream >> 32};
    engine_.seed(halves);
  }

  std::uint64_t next() { return engine_(); }
  std::size_t below(std::size_t bound) { return next() % bound; }
  bool one_in(std::size_t times) { return below(times) == 0; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gclab::bench::conformance
