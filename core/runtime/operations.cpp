#include <gclab/core/runtime/runtime.hpp>

namespace gclab::detail {

bool Operations::execute(SafepointState* requester, VmOperation& operation) {
  if (!operation.prologue()) return false;
  const auto run = [&] {
    operation.run(
        {runtime_.context.memory.format(), runtime_.mutators.barrier(), runtime_.collector->attach()});
  };
  if (World::Lock lock{runtime_.world, requester}; operation.at_safepoint()) {
    runtime_.pauses.run(lock, [&](PauseEvent& /*event*/, const Stopwatch& /*stopwatch*/) { run(); });
  } else {
    runtime_.pauses.run_on_vm_thread(run);
  }
  operation.epilogue();
  return true;
}

std::future<bool> Operations::submit(std::unique_ptr<VmOperation> operation) {
  return submitter_.post(std::packaged_task<bool()>{[this, submitted = std::move(operation)]() mutable {
    // Ends the operation's life here, not with a future that may outlive the heap.
    const std::unique_ptr<VmOperation> owned = std::move(submitted);
    return execute(nullptr, *owned);
  }});
}

}  // namespace gclab::detail
