// The gclab executable: its list of commands, and the one place where errors become an exit status.
#include <csignal>
#include <exception>

#include <gclab/bench/cli/check_command.hpp>
#include <gclab/bench/cli/collectors_command.hpp>
#include <gclab/bench/cli/command_line.hpp>
#include <gclab/bench/cli/flags_command.hpp>
#include <gclab/bench/cli/replay_command.hpp>
#include <gclab/bench/cli/run_command.hpp>
#include <gclab/bench/cli/sizes_command.hpp>
#include <gclab/bench/cli/topology_command.hpp>
#include <gclab/bench/cli/workloads_command.hpp>
#include <gclab/collectors/builtin.hpp>

int main(int argc, char** argv) {
  using namespace gclab::bench;
  // A closed pipe or a file size limit makes the write fail, not the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const std::vector<Command> commands{
        run_command(),      replay_command(),     check_command(),     sizes_command(),
        topology_command(), collectors_command(), workloads_command(), flags_command(),
    };
    return static_cast<int>(dispatch(commands, gclab::builtin_collectors(), {argv, argv + argc}));
  } catch (const std::bad_alloc&) {
    complain("the system has no more memory for this process; try a smaller heap or fewer threads");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return static_cast<int>(ExitStatus::kBadInput);
}
