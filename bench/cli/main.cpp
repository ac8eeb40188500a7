// The gclab executable: its signals and streams, its list of commands, and the one place where errors become
// an exit status.
#include <csignal>
#include <exception>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gclab/bench/cli/command.hpp>
#include <gclab/bench/recording/playback/player.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/core/os/held_interrupts.hpp>
#include <gclab/core/os/libc.hpp>
#include <gclab/gclab.hpp>

// Absent unless GCLAB_LINKED_PLUGIN has built a plug-in into the executable.
#pragma weak gclab_plugin

namespace {

/// Ends the process as the signal would, but on the main thread, whose HeldInterrupts then count for all.
void end_on_main_thread(int signal) {
  if (gclab::detail::kernel_thread_id() == getpid()) std::signal(signal, SIG_DFL);
  syscall(SYS_tgkill, getpid(), getpid(), signal);
}

/// So that no fault in what the process inherits harms a result. It comes before any file or other thread.
void prepare_surroundings() {
  // A closed stream's number would go to the next file, and its text with it. Writes to this one still fail.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }

  // A closed pipe or a file size limit makes the write fail, not the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const sigset_t heeded = gclab::detail::heeded_interrupts();
  for (const int signal : gclab::detail::kInterrupts) {
    if (sigismember(&heeded, signal) == 1) std::signal(signal, end_on_main_thread);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using namespace gclab::bench;
  prepare_surroundings();
  try {
    const std::vector<Command> commands{
        run_command(),        record_command(),    replay_command(), sweep_command(), report_command(),
        minheap_command(),    shape_command(),     check_command(),  sizes_command(), topology_command(),
        collectors_command(), workloads_command(), flags_command(),
    };
    gclab::Registry registry = gclab::builtin_collectors();
    add_builtin_workloads(registry);
    Launch launch{{argv, argv + argc}};
    if (&gclab_plugin != nullptr) {
      gclab_plugin.add_to(registry);
      launch.plugins.push_back({argv[0], gclab_plugin.build});
    }
    return static_cast<int>(dispatch(commands, registry, launch));
  } catch (const std::bad_alloc&) {
    complain("the system has no more memory for this process; try a smaller heap or fewer threads");
  } catch (const study::ProbeFault& fault) {
    complain(fault.what());
    return static_cast<int>(ExitStatus::kCheckFailed);
  } catch (const recording::GraphDiffers& fault) {
    complain(fault.what());
    return static_cast<int>(ExitStatus::kCheckFailed);
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return static_cast<int>(ExitStatus::kBadInput);
}
