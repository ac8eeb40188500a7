// Copies an object with few branches.
#pragma once

#include <cstring>

#include <gclab/core/object/header.hpp>

namespace gclab::detail {

// Not memcpy, some of whose sizes the compiler expands where ThreadSanitizer does not look.
using TwoWords [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = std::uint64_t;
using FourWords [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = std::uint64_t;

/// Copies all but the header, which other workers may still be trying to swap.
inline void copy_payload(Ref from, Ref to, Bytes size) {
  const auto* const source = from.address().as<char>();
  auto* const target = to.address().as<char>();
  const auto load_two = [&](Bytes at) { return *reinterpret_cast<const TwoWords*>(source + at.count); };
  const auto store_two = [&](Bytes at, TwoWords words) {
    *reinterpret_cast<TwoWords*>(target + at.count) = words;
  };
  const auto copy_four = [&](Bytes at) {
    *reinterpret_cast<FourWords*>(target + at.count) = *reinterpret_cast<const FourWords*>(source + at.count);
  };
  // Overlapping moves take few branches for the common sizes. All loads come first: one that follows a store
  // to the same offset in another page would wait for it.
  if (size - 24_B <= 16_B) [[likely]] {
    const auto first_words = load_two(kWord);
    store_two(size - 16_B, load_two(size - 16_B));
    store_two(kWord, first_words);
  } else if (size - 48_B <= 8_B) {
    const auto first_words = load_two(kWord);
    const auto middle_words = load_two(24_B);
    store_two(size - 16_B, load_two(size - 16_B));
    store_two(24_B, middle_words);
    store_two(kWord, first_words);
  } else if (size > 256_B) {
    std::memcpy(target + kWord.count, source + kWord.count, (size - kWord).count);
  } else if (size > 56_B) {
    for (Bytes offset = kWord; offset + 32_B < size; offset += 32_B) copy_four(offset);
    copy_four(size - 32_B);
  } else if (size > kWord) {
    std::memcpy(target + kWord.count, source + kWord.count, kWord.count);
  }
}

}  // namespace gclab::detail
