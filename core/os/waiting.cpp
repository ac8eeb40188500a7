#include <climits>

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/core/os/waiting.hpp>

namespace gclab::detail {

void back_off(unsigned round) {
  constexpr unsigned kBusyRounds = 16;
  constexpr unsigned kPausesPerRound = 4;
  if (round >= kBusyRounds) {
    sched_yield();
    return;
  }
  for (unsigned pause = 0; pause < kPausesPerRound; ++pause) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }
}

// Not std::atomic::wait, which spins on its own terms and shares a process-wide table of waiters.
void park(std::atomic<std::uint32_t>& word, std::uint32_t expected) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, nullptr, nullptr, 0);
}

void unpark_all(std::atomic<std::uint32_t>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace gclab::detail
