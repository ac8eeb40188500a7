// How the lock-free protocols wait: by spinning a little, and then on a futex.
//
// Waking a thread takes microseconds, so nobody wakes hundreds one after another. Sleepers are moved to one
// line, which costs far less, and each that wakes helps to wake the rest of it.
#pragma once

#include <atomic>
#include <cstdint>

#include <gclab/core/base/api.hpp>

namespace gclab::detail {

/// How many rounds of back_off() a waiter spends before it parks: some tens of microseconds, which is what
/// waking it would cost.
inline constexpr unsigned kSpinRounds = 96;

inline constexpr unsigned kBusyRounds = 16;
inline constexpr int kWokenAtOnce = 4;

/// For longer in each round, and never in the kernel.
GCLAB_API void spin(unsigned round);
/// Spins in the early rounds, and later yields to whichever thread is being waited for.
GCLAB_API void back_off(unsigned round);
/// Sleeps if the word still holds `expected`. May return for no reason, and orders nothing.
GCLAB_API void park(std::atomic<std::uint32_t>& word, std::uint32_t expected);
GCLAB_API void unpark_all(std::atomic<std::uint32_t>& word);
/// The same in two steps, for sleepers on many words.
GCLAB_API void line_up(std::atomic<std::uint32_t>& word);
GCLAB_API void wake_line();

}  // namespace gclab::detail

namespace gclab {

/// Waits while `condition()` holds, but no longer than it would take to park.
void spin_briefly_while(auto condition) {
  for (unsigned round = 0; condition() && round < detail::kSpinRounds; ++round) detail::back_off(round);
}

}  // namespace gclab
