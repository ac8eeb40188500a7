#include <csignal>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/bench/cli/surroundings.hpp>
#include <gclab/core/os/held_interrupts.hpp>
#include <gclab/core/os/libc.hpp>

namespace gclab::bench {
namespace {

/// Ends the process as the signal would, but on the main thread, whose HeldInterrupts then count for all.
void end_on_main_thread(int signal) {
  if (detail::kernel_thread_id() == getpid()) std::signal(signal, SIG_DFL);
  syscall(SYS_tgkill, getpid(), getpid(), signal);
}

}  // namespace

void prepare_surroundings() {
  // A closed stream's number would go to the next file, and its text with it. Writes to this one still fail.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }

  // A closed pipe or a file size limit makes the write fail, not the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const sigset_t heeded = detail::heeded_interrupts();
  for (const int signal : detail::kInterrupts) {
    if (sigismember(&heeded, signal) == 1) std::signal(signal, end_on_main_thread);
  }
}

}  // namespace gclab::bench
