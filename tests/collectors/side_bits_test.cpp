// A side table of a few bits for each grain of the heap.
#include <random>

#include "support/probe.hpp"

namespace gclab::test {
namespace {

class SideTables : public ProbeTest {};

TEST_F(SideTables, SideBitsAgreeWithAPlainArray) {
  constexpr std::size_t kGrains = 40;
  std::vector<unsigned> expected(kGrains);
  std::mt19937 random{1};
  const auto at = [&](std::size_t grain) { return probe_->space.bottom() + 4_B * grain; };
  for (int step = 0; step < 500; ++step) {
    const std::size_t first = random() % kGrains;
    const std::size_t last = first + random() % (kGrains - first + 1);
    const unsigned value = random() % 4;
    const auto begin = expected.begin() + static_cast<std::ptrdiff_t>(first);
    const auto end = expected.begin() + static_cast<std::ptrdiff_t>(last);
    ASSERT_EQ(probe_->bits.skip({at(first), at(last)}, *begin),
              at(std::find_if(begin, end, [&](unsigned one) { return one != *begin; }) - expected.begin()));
    ASSERT_EQ(probe_->bits.replace(at(first), value, value), *begin == value);
    probe_->bits.fill({at(first), at(last)}, value);
    std::fill(begin, end, value);
    for (std::size_t grain = 0; grain < kGrains; ++grain)
      ASSERT_EQ(probe_->bits.get(at(grain)), expected[grain]);
  }
}

}  // namespace
}  // namespace gclab::test
