// How workers race for an object: whoever swings its header to a forwarding address copies it.
//
// Invariant: one worker wins, and all learn the same new address. Everything is relaxed: until the phase ends
// the losers only store that address, and the deque publishes the copy to whoever steals one of its slots.
#pragma once

#include <gclab/core/object/header.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

inline Header load_header(Ref object) {
  return Header{atomic_header(object).load(std::memory_order_relaxed)};
}
inline void store_header(Ref object, Header header) {
  atomic_header(object).store(header.bits(), std::memory_order_relaxed);
}

/// `alone`: no other worker can change this header.
inline bool swap_header(Ref object, Header expected, Header desired, bool alone) {
  if (alone) {
    store_header(object, desired);
    return true;
  }
  std::uint64_t bits = expected.bits();
  return atomic_header(object).compare_exchange_strong(bits, desired.bits(), std::memory_order_relaxed);
}

/// For an object that has no place yet. A null address claims it first, so that racing workers do not each
/// take room for a large one. The winner calls `relocate(Header)`, which stores a forwarding or a kept
/// header.
template <class Relocate>
Ref claim_or_follow(Ref object, bool alone, Relocate relocate) {
  constexpr Header kClaimed = Header::forwarding_to({});
  for (unsigned round = 0;; ++round) {
    const Header header = load_header(object);
    if (header.is_kept()) return object;
    if (header == kClaimed) {
      back_off(round);
    } else if (header.is_forwarded()) {
      return header.forwardee();
    } else if (swap_header(object, header, kClaimed, alone)) {
      return relocate(header);
    }
  }
}

}  // namespace gclab::detail
