// Makes Ctrl-C, SIGTERM and SIGHUP wait while this thread has something to clear away.
#pragma once

#include <array>
#include <csignal>

namespace gclab::detail {

inline constexpr std::array kInterrupts{SIGINT, SIGTERM, SIGHUP};

/// Those that the process does not ignore, as it may under nohup.
inline sigset_t heeded_interrupts() {
  sigset_t heeded;
  sigemptyset(&heeded);
  for (const int signal : kInterrupts) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&heeded, signal);
  }
  return heeded;
}

/// One that comes meanwhile takes effect when the outermost of these ends, unless another thread takes it.
class HeldInterrupts {
 public:
  explicit HeldInterrupts(const sigset_t& signals = heeded_interrupts()) {
    pthread_sigmask(SIG_BLOCK, &signals, &before_);
  }
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace gclab::detail
