// Runs VM operations, one at a time and between collections.
#include <gclab/core/mutator/vm_operation.hpp>
#include <gclab/core/runtime/runtime.hpp>

namespace gclab {
namespace {

/// `requester` is null for a thread that is no mutator.
bool run_operation(detail::Runtime& runtime, detail::SafepointState* requester, VmOperation& operation) {
  if (!operation.prologue()) return false;
  const auto run = [&] {
    operation.run({runtime.context.memory.format(), runtime.mutators.barrier(), runtime.collector->attach()});
  };
  if (detail::World::Lock lock{runtime.world, requester}; operation.at_safepoint()) {
    runtime.pauses.run(lock, [&](PauseEvent& /*event*/, const detail::Stopwatch& /*stopwatch*/) { run(); });
  } else {
    runtime.pauses.run_on_vm_thread(run);
  }
  operation.epilogue();
  return true;
}

}  // namespace

bool Mutator::execute(VmOperation& operation) {
  return run_operation(detail::Internals::runtime(heap_), &state_.safepoint, operation);
}

std::future<bool> Heap::submit(std::unique_ptr<VmOperation> operation) {
  auto job = [&runtime = *runtime_, submitted = std::move(operation)]() mutable {
    // Ends the operation's life here, not with a future that may outlive the heap.
    const std::unique_ptr<VmOperation> owned = std::move(submitted);
    return run_operation(runtime, nullptr, *owned);
  };
  return runtime_->submitter->post(std::packaged_task<bool()>{std::move(job)});
}

}  // namespace gclab
