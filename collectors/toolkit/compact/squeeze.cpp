#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#include <gclab/collectors/toolkit/compact/squeeze.hpp>

namespace gclab::detail {
namespace {

void squeeze_by_runs(const std::uint64_t* bits, Span from, Address to) {
  for_each_run(bits, from, /*live=*/true, [&](Span run) {
    std::memcpy(to.as<void>(), run.start.as<void>(), run.size().count);
    to += run.size();
  });
}

#if defined(__x86_64__)

/// For each choice of live words among four, the 32-bit lanes that bring them to the front.
constexpr auto kLanes = [] {
  std::array<std::array<std::uint32_t, 8>, 16> lanes{};
  for (std::uint32_t live = 0; live < lanes.size(); ++live) {
    for (std::uint32_t lane = 0, next = 0; lane < 8; ++lane) {
      if ((live >> lane / 2 & 1) != 0) lanes[live][next++] = lane;
    }
  }
  return lanes;
}();

/// Takes no branch on where objects start and end, which in a heap with scattered garbage is unpredictable.
[[gnu::target("avx2,popcnt")]] void squeeze_by_vectors(const std::uint64_t* bits, Span from, Address to) {
  for (Address block = from.start; block < from.end; block += LiveMap::kBlockSize) {
    std::uint64_t live = *bits++;
    if (live == 0) continue;
#pragma GCC unroll 16
    for (std::size_t vector = 0; vector < 16; ++vector, live >>= 4) {
      const __m256i lanes = _mm256_loadu_si256(Address::of(kLanes[live & 15].data()).as<__m256i>());
      _mm256_storeu_si256(to.as<__m256i>(), _mm256_permutevar8x32_epi32(block.as<__m256i>()[vector], lanes));
      to += kWord * std::popcount(live & 15);
    }
  }
}

#endif

}  // namespace

Squeeze choose_squeeze([[maybe_unused]] bool extended) {
#if defined(__x86_64__)
  if (extended) return squeeze_by_vectors;
#endif
  return squeeze_by_runs;
}

}  // namespace gclab::detail
