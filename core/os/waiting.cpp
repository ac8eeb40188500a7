#include <climits>

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/os/simulator.hpp>
#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {
namespace {

/// The futex on which sleepers wait to be woken, and whether any may. Relaxed: whoever adds to the line also
/// empties it, and this only tells others that they can help.
std::atomic<std::uint32_t> line_is_long{0};

/// Wakes up to so many of the word's sleepers, and lines up the rest. Returns at least how many it woke.
long requeue(std::atomic<std::uint32_t>& word, long woken) {
  return syscall(SYS_futex, &word, FUTEX_REQUEUE_PRIVATE, woken, long{INT_MAX}, &line_is_long, 0);
}

void empty_line() {
  while (syscall(SYS_futex, &line_is_long, FUTEX_WAKE_PRIVATE, kWokenAtOnce, nullptr, nullptr, 0) ==
         kWokenAtOnce)
    continue;
  line_is_long.store(0, std::memory_order_relaxed);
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
  if (line_is_long.load(std::memory_order_relaxed) != 0) empty_line();
}

void unpark_all(std::atomic<std::uint32_t>& word) {
  if (Simulator* const simulator = Simulator::here()) return simulator->unpark_all(word);
  if (requeue(word, kWokenAtOnce) >= kWokenAtOnce) wake_line();
}

void line_up(std::atomic<std::uint32_t>& word) { requeue(word, 0); }

void wake_line() {
  line_is_long.store(1, std::memory_order_relaxed);
  empty_line();
}

}  // namespace gclab::detail
