// A hash for numbers that a file chose. With the standard one, ids that are multiples of a table's size all
// fall into one bucket, and reading takes quadratic time.
#pragma once

#include <cstdint>
#include <random>

namespace gclab::bench::hprof {

class SeededHash {
 public:
  std::size_t operator()(std::uint64_t number) const noexcept {
    const std::uint64_t product = (number ^ seed_) * 0x9e37'79b9'7f4a'7c15;
    return product ^ product >> 32;
  }

 private:
  std::uint64_t seed_ = std::random_device{}();
};

}  // namespace gclab::bench::hprof
