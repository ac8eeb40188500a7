// Copies an object with few branches.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>

#include <gclab/core/header.hpp>

namespace gclab::detail {

using WordPair [[gnu::vector_size(16)]] = std::uint64_t;

inline WordPair load_pair(Address at) {
  WordPair pair;
  std::memcpy(&pair, at.as<void>(), sizeof pair);
  return pair;
}
inline void store_pair(Address at, WordPair pair) { std::memcpy(at.as<void>(), &pair, sizeof pair); }

/// Copies all but the header, which other workers may still be trying to swap.
inline void copy_payload(Ref from, Ref to, Bytes size) {
  const auto copy = [&]<std::size_t kCount>(Bytes offset) {
    std::memcpy((to.address() + offset).as<void>(), (from.address() + offset).as<void>(), kCount);
  };
  // Overlapping moves take one branch for all the common sizes.
  if (size - 24_B <= 32_B) [[likely]] {
    const Bytes last = size - 16_B;
    const Bytes middle = std::min(24_B, last);
    // All loads first: one that follows a store to the same offset in another page would wait for it.
    const std::array pairs{load_pair(payload_of(from)), load_pair(from.address() + middle),
                           load_pair(from.address() + last)};
    store_pair(to.address() + last, pairs[2]);
    store_pair(to.address() + middle, pairs[1]);
    store_pair(payload_of(to), pairs[0]);
  } else if (size > 256_B) {
    std::memcpy(payload_of(to).as<void>(), payload_of(from).as<void>(), (size - kWord).count);
  } else if (size > 56_B) {
    for (Bytes offset = kWord; offset + 32_B < size; offset += 32_B) copy.operator()<32>(offset);
    copy.operator()<32>(size - 32_B);
  } else if (size > kWord) {
    copy.operator()<8>(kWord);
  }
}

}  // namespace gclab::detail
