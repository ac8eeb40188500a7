// Tests slots against an address range without decoding them.
#pragma once

#include <cstdint>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <gclab/core/object/codec.hpp>

namespace gclab::detail {

template <class Codec>
class CondemnedRange {
 public:
  using Slot = typename Codec::Slot;
  static constexpr unsigned kSlotsPerMask = 64;

  CondemnedRange(const Codec& codec, Span range)
      : start_{codec.encode(Ref::at(range.start))}, size_{codec.encode(Ref::at(range.end)) - start_} {}

  /// False for null, which wraps round to at least the size.
  bool contains(Slot value) const { return static_cast<Slot>(value - start_) < size_; }

  /// Bit i says whether contains(values[i]), for kSlotsPerMask values aligned to 16 bytes.
  std::uint64_t mask_of(const Slot* values) const {
    std::uint64_t mask = 0;
#if defined(__SSE2__)
    if constexpr (sizeof(Slot) == 4) {
      // SSE2 compares only signed numbers, so both sides are moved by half the range.
      const __m128i start = _mm_set1_epi32(static_cast<int>(start_ ^ 0x8000'0000));
      const __m128i size = _mm_set1_epi32(static_cast<int>(size_ ^ 0x8000'0000));
      const auto test = [&](unsigned first) {
        return _mm_cmplt_epi32(
            _mm_sub_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(values + first)), start), size);
      };
      for (unsigned first = 0; first < kSlotsPerMask; first += 16) {
        const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(test(first), test(first + 4)),
                                              _mm_packs_epi32(test(first + 8), test(first + 12)));
        mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(bytes)) << first;
      }
      return mask;
    }
#endif
    for (unsigned index = 0; index < kSlotsPerMask; ++index)
      mask |= std::uint64_t{contains(values[index])} << index;
    return mask;
  }

 private:
  Slot start_;
  Slot size_;
};

}  // namespace gclab::detail
