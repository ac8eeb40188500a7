#include <algorithm>
#include <climits>

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/os/simulator.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {
namespace {

/// The futex on which sleepers wait to be woken, and roughly how many do. Relaxed: whoever adds to the line
/// also empties it, and the count only tells others that they can help.
std::atomic<std::int32_t> line_length{0};

/// Wakes so many of the word's sleepers and lines up the rest. Returns how many it lined up.
long requeue(std::atomic<std::uint32_t>& word, long woken) {
  const long found = syscall(SYS_futex, &word, FUTEX_REQUEUE_PRIVATE, woken, long{INT_MAX}, &line_length, 0);
  if (found <= woken) return 0;
  line_length.fetch_add(static_cast<std::int32_t>(found - woken), std::memory_order_relaxed);
  return found - woken;
}

/// Spinning takes about the first of these, and yielding the second. A long wait is taken in longer steps.
double simulated_seconds(unsigned round) {
  return round < kBusyRounds ? 100e-9 : 400e-9 * (1 + round / 128.0);
}

}  // namespace

void spin(unsigned round) {
  for (unsigned pause = 0; pause <= round; ++pause) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }
}

void back_off(unsigned round) {
  if (Simulator* const simulator = Simulator::here()) return simulator->idle(simulated_seconds(round));
  round < kBusyRounds ? spin(3) : static_cast<void>(sched_yield());
}

// Not std::atomic::wait, which spins on its own terms and shares a process-wide table of waiters.
void park(std::atomic<std::uint32_t>& word, std::uint32_t expected) {
  if (Simulator* const simulator = Simulator::here()) return simulator->park(word, expected);
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, nullptr, nullptr, 0);
  if (line_length.load(std::memory_order_relaxed) > 0) wake_line();
}

void unpark_all(std::atomic<std::uint32_t>& word) {
  if (Simulator* const simulator = Simulator::here()) return simulator->unpark_all(word);
  if (requeue(word, kWokenAtOnce) > 0) wake_line();
}

void line_up(std::atomic<std::uint32_t>& word) { requeue(word, 0); }

void wake_line() {
  for (long woken = kWokenAtOnce; woken == kWokenAtOnce;) {
    woken = syscall(SYS_futex, &line_length, FUTEX_WAKE_PRIVATE, kWokenAtOnce, nullptr, nullptr, 0);
    line_length.fetch_sub(static_cast<std::int32_t>(std::max(woken, 0L)), std::memory_order_relaxed);
  }
}

}  // namespace gclab::detail
