// The gclab executable: its list of commands, and the one place where errors become an exit status.
#include <exception>

#include <gclab/bench/cli/check_command.hpp>
#include <gclab/bench/cli/collectors_command.hpp>
#include <gclab/bench/cli/command_line.hpp>
#include <gclab/bench/cli/flags_command.hpp>
#include <gclab/bench/cli/minheap_command.hpp>
#include <gclab/bench/cli/replay_command.hpp>
#include <gclab/bench/cli/report_command.hpp>
#include <gclab/bench/cli/run_command.hpp>
#include <gclab/bench/cli/shape_command.hpp>
#include <gclab/bench/cli/sizes_command.hpp>
#include <gclab/bench/cli/surroundings.hpp>
#include <gclab/bench/cli/sweep_command.hpp>
#include <gclab/bench/cli/topology_command.hpp>
#include <gclab/bench/cli/workloads_command.hpp>
#include <gclab/bench/study/minimum_heap.hpp>
#include <gclab/bench/workloads/builtin_workloads.hpp>
#include <gclab/gclab.hpp>

// Absent unless GCLAB_LINKED_PLUGIN has built a plug-in into the executable.
#pragma weak gclab_plugin

int main(int argc, char** argv) {
  using namespace gclab::bench;
  prepare_surroundings();
  try {
    const std::vector<Command> commands{
        run_command(),      replay_command(),     sweep_command(),     report_command(),
        minheap_command(),  shape_command(),      check_command(),     sizes_command(),
        topology_command(), collectors_command(), workloads_command(), flags_command(),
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
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return static_cast<int>(ExitStatus::kBadInput);
}
